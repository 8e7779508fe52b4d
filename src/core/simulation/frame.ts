/** The sender of whatever no player sent. No peer can hold this id. */
export const SERVER_ID = "@server";

/** The id that a room's `view` is given for spectators. */
export const SPECTATOR_ID = "@spectator";

/** `"left"`: said goodbye, or was removed. `"timeout"`: dropped, and did not return in time. */
export type LeaveReason = "left" | "timeout";

/**
 * One thing that happened to a room. `data` is finite JSON data without `-0`. It is shared with the
 * log and with later frames, so a simulation gives game code a copy.
 */
export type Entry =
  | { readonly kind: "join"; readonly id: string; readonly data?: unknown }
  /** A silent one frees the peer's place, and game code is not told. Only journals of release 0.1.0 hold any. */
  | { readonly kind: "leave"; readonly id: string; readonly reason: LeaveReason; readonly isSilent?: true }
  | { readonly kind: "event"; readonly id: string; readonly data: unknown }
  | { readonly kind: "closing"; readonly id: typeof SERVER_ID }
  | { readonly kind: "input"; readonly id: string; readonly data: unknown };

export function hasJoinData(entry: Entry): entry is Extract<Entry, { kind: "join" }> {
  return entry.kind === "join" && entry.data !== undefined;
}

/** Everything that one tick is given. A seed and a run of frames are a whole game. */
export interface Frame {
  readonly tick: number;
  /** Joins; leaves by id; events in arrival order; a closing; then each peer's held input, by id. */
  readonly entries: readonly Entry[];
  /** The tick threw even with no player's entries: it has none, and nobody runs it. */
  readonly skipped: boolean;
}

/** An event that a tick sent out. A world's signal is `{ signal: <class name>, data }`. */
export interface Emitted {
  readonly json: string;
  /** The only peer that may see it; everyone when absent. For `SERVER_ID` it is an `Effect`. */
  readonly to?: string;
}
