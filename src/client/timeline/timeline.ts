import type { ClientMessage } from "../../core/protocol/client-message.ts";
import type { ServerPacket, TickEvent } from "../../core/protocol/server-packet.ts";
import type { StateSource } from "../../core/simulation/simulation.ts";
import type { Playhead } from "../interpolation/playhead.ts";
import type { WorldInputs } from "../world-inputs.ts";

/** `"predicted"` comes at once, then either `"confirmed"` or `"cancelled"`. */
export type EventPhase = "predicted" | "confirmed" | "cancelled";

/** The latest state that the server vouches for. */
export interface Confirmed<State> {
  readonly tick: number;
  readonly state: State;
  readonly hash: number;
}

/** When the confirmed state came about. */
export interface LastUpdate {
  readonly tick: number;
  /** The last silence lasted through this tick, so nothing moved before it. */
  readonly heldTick: number | undefined;
  /** When it came, if ticks that change nothing are not being sent. */
  readonly quietSinceMs: number | undefined;
}

/** What a player did since the last stamp, as the server will read it. */
export interface Actions {
  readonly input?: { readonly data: unknown; readonly seenTick?: number };
  readonly events: readonly { readonly serial: number; readonly data: unknown; readonly seenTick?: number }[];
}

/** Packets that wait for code to load, and when each came. */
export type Backlog = { readonly packet: ServerPacket; readonly atMs: number }[];

/** What a timeline needs of its client. */
export interface TimelinePort {
  readonly id: string;
  readonly tickRate: number;
  readonly counts: { rollbacks: number; desyncs: number };
  readonly connection: { readonly rttMs: number; send(message: ClientMessage): void };
  now(): number;
  /** Asks the page to read its controls. */
  drain(tick: number): void;
  /** Sends what the player has done since the last call, to take effect at `tick`. */
  stamp(tick: number): Actions;
  stateChanged(): void;
  event(phase: EventPhase, event: TickEvent): void;
  healed(report: string): void;
}

/** A client's view of the game through time, for one `Setup`. Its first packet holds a snapshot. */
export interface Timeline {
  readonly tick: number;
  readonly state: unknown;
  readonly confirmed: Confirmed<unknown>;
  /** `confirmed.tick`, without the cost of the rest. */
  readonly confirmedTick: number;
  /** Whether the server has said that ticks which change nothing are not being sent. */
  readonly isQuiet: boolean;
  /** A world brings this along, so that a room's page does not load it. */
  readonly WorldInputs?: typeof WorldInputs;
  /** A prediction brings this along, for the interpolator. */
  readonly Playhead?: typeof Playhead;
  /** If it needs more code, it takes nothing of the packet, and returns the timeline that will. */
  receive(packet: ServerPacket, nowMs: number): Promise<OpenTimeline> | undefined;
  /** Runs ahead, in a timeline that does. Returns the milliseconds until it should be called again. */
  advance?(nowMs: number): number;
  /** The page is about to draw. `hasUnsent`: the player has done something that waits for its stamp. */
  beginFrame?(hasUnsent: boolean): void;
  /** The room has ended: what ran ahead of its last tick never happened. */
  conclude?(): void;
  /** Nothing more will be confirmed: it is being replaced, or the client has closed. */
  close?(): void;
}

export type OpenTimeline = (port: TimelinePort) => Timeline;

/** The states that the server vouches for, one after another. */
export interface ConfirmedSource {
  readonly tick: number;
  readonly source: StateSource;
}
