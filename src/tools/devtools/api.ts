/* What the devtools page and the dev server say to each other, as JSON, beside src/runtime/runner/measurements.ts. */
import type { ReplayVersion } from "../../core/journal/replay-info.ts";

/** How a link is made to behave, each way. */
export interface Conditions {
  readonly latencyMs: number;
  readonly jitterMs: number;
  readonly loss: number;
}

export interface NetworkView {
  readonly everyone: Conditions;
  /** The room's players that have conditions of their own. */
  readonly players: readonly (readonly [id: string, conditions: Conditions])[];
}

/** Something that the author should know of. Repeats are counted. */
export interface IncidentEntry {
  readonly id: number;
  readonly kind: "fault" | "desync" | "stopped" | "verdict" | "rejection";
  readonly text: string;
  /** Absent if it may concern any. */
  readonly game?: string;
  readonly key?: string;
  readonly roomId?: string;
  /** Of its latest time. */
  readonly tick?: number;
  readonly sender?: string;
  readonly atMs: number;
  readonly count: number;
  /** An Apply has replaced its tick. */
  readonly isUndone?: boolean;
}

export interface IncidentsView {
  readonly revision: number;
  /** Newest first. Absent if the page already has this revision. */
  readonly entries?: readonly IncidentEntry[];
}

export interface RoomControls {
  readonly tick: number;
  readonly isPaused: boolean;
  /** The hash of the code that it runs. */
  readonly code: string;
  /** Why the latest edit is not that code. */
  readonly rejection?: string;
  /** Grows with each Apply, from whichever page. */
  readonly applyCount: number;
  readonly network: NetworkView;
}

/** One of the page's frames, in a room. */
export interface FramePlayer {
  readonly name: string;
  readonly id: string;
  readonly roomId: string;
}

/** What the journal holds of a room. */
export interface TimelineView {
  readonly startTick: number;
  readonly versions: readonly ReplayVersion[];
}

export interface StateQuery {
  /** Absent for the live state. */
  readonly tick?: number;
  /** The id of the rerun to look into. */
  readonly rerun?: string;
  /** How many children to show, by the path of a row; 0 folds it. */
  readonly shown?: readonly (readonly [path: string, count: number])[];
  /** Only the entities that have it. */
  readonly component?: string;
  readonly firstEntity?: number;
}

/** One line of a tree. */
export interface TreeRow {
  readonly path: string;
  readonly depth: number;
  readonly key: string;
  readonly type: "string" | "number" | "constant" | "branch" | "more";
  readonly text: string;
  /** Of a branch or a "more" row: how many children are shown. */
  readonly shown?: number;
  /** In a rerun: what the recording has here, if it differs. */
  readonly recorded?: string;
}

export interface EntityCell {
  readonly text: string;
  readonly recorded?: string;
}

export interface EntityTable {
  readonly components: readonly { readonly name: string; readonly count: number }[];
  readonly aliveCount: number;
  /** How many have the component asked for. */
  readonly matchCount: number;
  readonly first: number;
  readonly pageSize: number;
  /** The components that any of these rows has. One with no fields has a single column with no name. */
  readonly columns: readonly { readonly component: string; readonly fields: readonly string[] }[];
  /** A cell for each field of each column; `null` where the entity lacks the component. */
  readonly rows: readonly { readonly id: number; readonly cells: readonly (EntityCell | null)[] }[];
}

/** What went into a tick, or came out of it. */
export interface Happening {
  readonly kind: string;
  readonly id: string;
  readonly text: string;
}

export interface StateView {
  readonly tick: number;
  readonly tree: readonly TreeRow[];
  /** Of a world. */
  readonly entities?: EntityTable;
  /** Of a tick in the past. */
  readonly happenings?: readonly Happening[];
}

export interface PathBytes {
  readonly path: string;
  /** How many values lie there. */
  readonly count: number;
  readonly bytesPerUpdate: number;
}

export interface BytesView {
  readonly firstTick: number;
  readonly lastTick: number;
  readonly viewer: string;
  readonly snapshotBytes: number;
  readonly bytesPerUpdate: number;
  /** Dearest first. */
  readonly paths: readonly PathBytes[];
}

export interface TickNote {
  readonly tick: number;
  readonly text: string;
}

export interface RerunView {
  readonly id: string;
  /** The tick whose recorded state it started from. */
  readonly startTick: number;
  readonly lastTick: number;
  readonly code: string;
  /** Absent if every tick came out as it was recorded. */
  readonly difference?: TickNote;
  /** The first of the ticks that threw. */
  readonly fault?: TickNote & { readonly count: number };
  /** The first of those that threw in the recording, and no longer do. */
  readonly mended?: { readonly tick: number; readonly count: number };
  /** What it leaves out, or Apply would. */
  readonly notes: readonly TickNote[];
}
