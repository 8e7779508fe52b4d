/*
 * The boundary between a node and what runs its rooms. Whatever crosses it is plain data, a link or a
 * `TickworkError`, and messages keep their order, so the far side can be another process.
 */

import type { Hello } from "../../core/protocol/client-message.ts";
import type { Link, LinkListener } from "../../core/protocol/link.ts";
import type { LeaveReason } from "../../core/simulation/frame.ts";
import type { GameSettings, Opening, Seed } from "../../core/simulation/game.ts";
import type { Player } from "../../host/observer.ts";
import type { ClientIdentity } from "../../host/peer.ts";
import type { Answer } from "../../host/pending-requests.ts";
import type { FatalEntry } from "../../host/probation.ts";
import type { Force, Holder, ProfileKey, ProfileRecord } from "../profiles/profile-entry.ts";
import type { OldCodeCause, RoomMetadata } from "../rooms/metadata.ts";
import type { Claimed, EntryWrite, RoomName, RoomWrite, StoredReport } from "../store.ts";
import type { Arrival } from "../transfers/transfer-entries.ts";
import type { Measurements } from "./measurements.ts";
import type { RoomCall } from "./room-call.ts";

/** How one game's rooms are run: its config, less the functions. */
export interface GamePolicy {
  readonly graceMs?: number;
  readonly emptyTimeoutMs?: number;
  readonly onDeploy?: "migrate" | "finish";
  readonly finishMs?: number;
  readonly profile?: string;
  /** The names of the hooks that it has. */
  readonly hooks: readonly string[];
}

/** A room that the node has claimed. */
export interface RoomSpec {
  readonly name: RoomName;
  readonly claimed: Claimed;
  /** For one that has no journal yet. */
  readonly creation?: {
    readonly seed: Seed;
    readonly opening: Opening;
    readonly metadata: RoomMetadata;
    /** It is never deleted as unused. */
    readonly isKept?: boolean;
  };
  /** In a pool: what its worker's tracer calls it. */
  readonly serial?: number;
  /** Until then it is announced each time that it runs, as it may have ended a worker. */
  readonly tracedUntilMs?: number;
  /** It has ended a worker, and is on probation. These entries are known to do that. */
  readonly fatal?: readonly FatalEntry[];
}

export interface OpenedRoom {
  readonly status: RoomStatus;
  readonly metadata: RoomMetadata;
  /** What became of it, if its journal was written by other code than the game's current. */
  readonly migration?: OldCodeCause | "migrated";
}

/** A room as the node knows it. It is sent again within a commit's time of any change but the tick's. */
export interface RoomStatus {
  readonly tick: number;
  readonly state: "playing" | "paused" | "stopped";
  /** Whether it is called each tick, as a paused room with spectators is too. */
  readonly isActive: boolean;
  /** Whether it is on its way out of this node. */
  readonly isParting: boolean;
  /** The hash of the bundle that it runs. */
  readonly code: string;
  readonly settings: GameSettings;
  /** Linked or not. */
  readonly players: readonly string[];
  readonly spectators: readonly string[];
  /** Players who have left, and whose leave waits for new code. */
  readonly keptLeavers: readonly string[];
}

export type RoomCommand =
  /** From the store's mailbox, which offers it until it is known to be taken. */
  | { readonly kind: "mail"; readonly serial: number; readonly json: string }
  /** From a hook. */
  | { readonly kind: "event"; readonly event: unknown }
  /** To a request or a transfer. */
  | { readonly kind: "answer"; readonly id: string; readonly answer: Answer }
  /** Save it whole and give it up; end it; or drop it, saved or not. */
  | { readonly kind: "release" | "end" | "drop" }
  /** Somebody has asked for it, so it stays in memory though it is stopped. */
  | { readonly kind: "touch" };

export type RoomEvent =
  | { readonly kind: "status"; readonly status: RoomStatus }
  /** With `isLost` its worker has died, and the store still says that it is this node's. */
  | { readonly kind: "gone"; readonly hasEnded: boolean; readonly isLost?: boolean }
  /** A tick took so long that the rooms which share its thread have felt it. */
  | { readonly kind: "slow"; readonly tookMs: number }
  | { readonly kind: "joined"; readonly tick: number; readonly player: Player }
  | { readonly kind: "left"; readonly tick: number; readonly player: Player; readonly reason: LeaveReason }
  /** The tick that asked for these is durable. Each stay in memory asks again, until a tick has the answer. */
  | { readonly kind: "request"; readonly id: string; readonly name: string; readonly data: unknown }
  | { readonly kind: "transfer"; readonly arrival: Arrival }
  /** A guest at this address made a tick run too long. */
  | { readonly kind: "overran"; readonly address: string }
  /** A hook's event that came too late for this stay in memory. */
  | { readonly kind: "undelivered"; readonly event: unknown }
  | Incident;

/** Something that went wrong in a room. */
export interface Incident {
  readonly kind: "fault" | "desync" | "expelled" | "stopped" | "error";
  readonly tick?: number;
  readonly sender?: string;
  readonly text: string;
}

/** A client that is to be let into a room. */
export interface Entrant {
  readonly guest: ClientIdentity;
  readonly hello: Hello;
}

/** What the rooms have for one commit. */
export interface Collected {
  readonly writes: readonly RoomWrite[];
  /** The last tick of each write's room. */
  readonly ticks: readonly number[];
  /** Until when no room will have anything to write, unless the runner calls `expectWrites`. */
  readonly idleUntilMs: number;
  /** Nothing waits for `confirm`, and another collection will follow, so the two may come together. */
  readonly isPatient?: boolean;
  /** If a worker is late: how many collections back lies the last that, with these writes, is complete. */
  readonly lag?: number;
}

/** A room that the store had lost, and that is this node's again. */
export interface Reclaimed extends Pick<Claimed, "id" | "epoch" | "nextSeq"> {
  /** Those that were durable, and that no hook has taken yet. */
  readonly reports: readonly StoredReport[];
}

/** What a node asks of its rooms. They are named by their ids. */
export interface RoomRunner {
  /** Makes or resumes a room. It throws `"open-failed"` with the cause in words, or a `Refusal`. */
  open(spec: RoomSpec): Promise<OpenedRoom>;
  /** Takes a link, or throws a `Refusal`. Without `mayJoin` it gives nothing if the client would be a new player. */
  attach(link: Link, roomId: string, entrant: Entrant, mayJoin: boolean): Promise<LinkListener | undefined>;
  /** Sends a link the last state and events of a room that has ended, and closes it; or throws `"ended"`. */
  attachToEnded(link: Link, game: string, roomId: string, entrant: Entrant): Promise<LinkListener>;
  command(name: RoomName, roomId: string, command: RoomCommand): void;
  /** With `isProof`, a write for each room even if it has nothing, to check its epoch. One commit runs at a time. */
  collect(isProof: boolean): Promise<Collected>;
  /** The writes last collected are durable, but for the fenced. Those rooms are dropped, or if reclaimed written anew. */
  confirm(fenced: readonly string[], reclaimed: readonly Reclaimed[]): void;
  /** The JSON of the code that a room runs, for a store that has lost it. */
  readBundle(roomId: string): Promise<string | undefined>;
  /** Rooms tick only until then. `fallbackUrls` are for their players when they leave this node. */
  extendLease(untilMs: number, fallbackUrls: readonly string[]): void;
  /** Throws `"unavailable"` if it does not have the room, or loses it before it can answer. */
  call(roomId: string, call: RoomCall): Promise<unknown>;
  /** A room's samples after a tick. The first call starts the measuring. */
  measure(roomId: string, afterTick: number): Promise<Measurements | undefined>;
  /** No room ticks again. They can still be released, collected and dropped. */
  stop(): void;
}

/** What rooms ask of their node, which alone has the store and the author's hooks. */
export interface RunnerOwner {
  notify(name: RoomName, roomId: string, event: RoomEvent): void;
  /** A room has something to do. `isUrgent`: somebody waits for its next commit. */
  expectWrites(isUrgent?: boolean): void;
  /** Whether the node's code is newer than the room's, so that the room may move to it. */
  mayMigrate(game: string, fromCode: string): Promise<boolean>;
  /** Makes a profile the room's, or throws a `Refusal`. With `force`, a room that has the player lets it go first. */
  holdProfile(key: ProfileKey, holder: Holder, force: Force, written: ProfileRecord): Promise<ProfileRecord>;
  readLog(roomId: string, last?: number): Promise<Uint8Array[] | undefined>;
  loadBundle(hash: string): Promise<string | undefined>;
  readEntries(namespace: string, id?: string): Promise<{ readonly id: string; readonly json: string }[]>;
  compareAndSet(lists: readonly (readonly EntryWrite[])[]): Promise<boolean[]>;
}
