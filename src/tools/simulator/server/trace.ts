import type { Status } from "../../../client/client.ts";
import type { Search } from "../../../core/protocol/search.ts";
import type { Build, LogEntry } from "./rules.ts";

/** What a seed is played with. */
export interface Settings {
  readonly kind: "room" | "world";
  readonly mode: Build["mode"];
  readonly nodes: number;
  /** Whether players know only the balancer's address, so that nodes relay them. */
  readonly hasOneAddress: boolean;
  /** As with Redis. Otherwise there is one node, on a store of its own. */
  readonly isCluster: boolean;
  readonly graceMs: number;
  /** Otherwise joins wait for the reports of earlier leaves. */
  readonly hasProfiles: boolean;
  readonly onDeploy: "migrate" | undefined;
  /** How many workers a node starts with. With none, its rooms run in its own thread. */
  readonly workers: number;
}

export type FaultKind =
  | "kill"
  | "stop"
  | "pause"
  | "worker-death"
  | "worker-pause"
  | "room-move"
  | "partition"
  | "store-flaky"
  | "store-away"
  | "store-full"
  | "store-forgets"
  | "store-emptied"
  | "hooks-throw"
  | "hooks-hang"
  | "link";

export interface Fault {
  readonly kind: FaultKind;
  readonly fromMs: number;
  untilMs: number;
  /** The one process or bot that it struck, if it was only one. */
  readonly process?: number;
  readonly bot?: number;
}

/** The operator starts to roll out a build. */
export interface Deploy {
  readonly atMs: number;
  readonly code: string;
  readonly isRollback: boolean;
  readonly isIncompatible: boolean;
  /** When the first process with it was up. */
  startedAtMs?: number;
}

export interface ProcessTrace {
  readonly number: number;
  readonly code: string;
  readonly bornAtMs: number;
  /** When it began to listen. */
  upAtMs?: number;
}

/** A claim or a room's write that the store took, whether or not its answer arrived. */
export interface StoreChange {
  readonly kind: "claim" | "write";
  readonly atMs: number;
  readonly process: number;
  readonly roomId: string;
  /** The game, a slash and the key. */
  readonly name: string;
  /** A claim's: whether it is for a room that the node has in memory. */
  readonly isReclaim?: boolean;
  readonly epoch?: number;
  /** A write's: what the room's log gained by it, and the code of each of its checkpoints. */
  readonly entries: readonly LogEntry[];
  readonly codes: readonly string[];
  readonly reportIds: readonly string[];
  readonly parting?: string;
  forgottenAtMs?: number;
}

/** A room took an account's profile. */
export interface ProfileTake {
  readonly atMs: number;
  readonly account: number;
  readonly roomId: string;
  readonly version: number;
  /** Of the record that it replaced. */
  readonly priorVersion: number;
}

/** The store went back to how it stood at `sinceMs`. */
export interface StoreLoss {
  readonly sinceMs: number;
  readonly atMs: number;
}

/** A room as the store has it in the end. */
export interface StoredRoom {
  readonly id: string;
  readonly name: string;
  readonly code: string;
  readonly tick: number;
  readonly log: readonly LogEntry[];
  readonly hasEnded: boolean;
}

/** One call of `onReport` or `onMatchEnd`. */
export interface HookCall {
  readonly atMs: number;
  readonly id: string;
  readonly roomId: string;
  /** `part` is 0 for a result. */
  readonly data: { readonly note: number; readonly tick: number; readonly part: number };
  isResolved: boolean;
}

export interface Sent {
  readonly value: number;
  readonly atMs: number;
}

/** One client object's stay in one room. An account that reloads, is moved or plays again has several. */
export interface BotTrace {
  readonly number: number;
  readonly account: number;
  readonly game: string;
  readonly find: Search["kind"] | undefined;
  readonly bornAtMs: number;
  readonly notes: (Sent & { readonly action: number })[];
  /** Those that it made while connected, each held for over a tick. */
  readonly presses: Sent[];
  /** The notes that the game emitted to it. */
  readonly heard: { readonly note: number; readonly tick: number; readonly atMs: number }[];
  /** When each confirmed state came. */
  readonly updatesAtMs: number[];
  readonly secretsSeen: Set<number>;
  /** Every packet that it was sent. */
  readonly packets: readonly Uint8Array[];
  key?: string;
  /** Of the last welcome or move that its page had been sent when it was closed. */
  roomId?: string;
  firstTick?: number;
  /** Its latest confirmed state: the tick, the length of the log, and the code that it runs itself. */
  last?: { readonly tick: number; readonly count: number };
  ownCode?: string;
  rejections: number;
  /** The notes that it was told came too late for a room that it had left. */
  readonly lateNotes: number[];
  desyncs: number;
  /** When it called `leave` or came into its next room, and whether its link was cut first. */
  left?: { readonly atMs: number; readonly isSilent: boolean; readonly isMove?: true };
  /** What the server closed it with. */
  error?: { readonly atMs: number; readonly code: string };
  /** How it stood once the faults had been over for a while, if it was still open. */
  settled?: { readonly atMs: number; readonly status: Status; readonly hasEcho: boolean };
}

/** Everything that was observed in one run. Scenarios make it, and checkers judge it. */
export interface Trace {
  readonly settings: Settings;
  readonly faults: Fault[];
  readonly deploys: Deploy[];
  readonly processes: ProcessTrace[];
  readonly changes: StoreChange[];
  readonly takes: ProfileTake[];
  readonly losses: StoreLoss[];
  readonly hookCalls: HookCall[];
  readonly requestCalls: {
    readonly atMs: number;
    readonly id: string;
    readonly roomId: string;
    readonly note: number;
  }[];
  /** After each commit, and in the end: how much gold the store's profiles had lost, and how many `changes` there were. */
  readonly audits: { readonly atMs: number; readonly changeCount: number; readonly spent: number }[];
  /** Notes from the server. `doneAtMs` is when `send` resolved. */
  readonly mail: {
    readonly value: number;
    readonly name: string;
    readonly atMs: number;
    doneAtMs?: number;
  }[];
  readonly bots: BotTrace[];
  /** Each that was sent, with the epoch of the claim that its room was taken up under, and the tick that its events follow. */
  readonly welcomes: {
    readonly account: number;
    readonly roomId?: string;
    readonly epoch?: number;
    readonly tick: number;
  }[];
  readonly logs: { readonly atMs: number; readonly level: string; readonly text: string }[];
  /** What a listener or a clean stop threw, and why a process could not start on a store that worked. */
  readonly surprises: string[];
  readonly rooms: StoredRoom[];
  /** If a page watched the listing: what it showed once the faults were over, and what the nodes had. */
  lobby?: { readonly shown: string; readonly listed: string };
  /** Of every packet, store change, hook call and log line. */
  digest: string;
}
