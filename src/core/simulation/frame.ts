import type { SERVER_ID } from "./reserved-ids.ts";

export { SERVER_ID } from "./reserved-ids.ts";

/** The id that a room's `view` is given for spectators. */
export const SPECTATOR_ID = "@spectator";

/** `"left"`: said goodbye, or was removed. `"timeout"`: dropped, and did not return in time. `"moved"`: went to another room. */
export type LeaveReason = "left" | "timeout" | "moved";

/** What a join may bring with it. */
export const JOIN_PARTS = ["data", "profile", "transfer"] as const;

export type JoinParts = { readonly [Part in (typeof JOIN_PARTS)[number]]?: unknown };

/** The answer to the request with the id `request`. It has `data` or an `error`. */
export interface Reply {
  readonly request: string;
  readonly name: string;
  readonly data?: unknown;
  readonly error?: string;
}

/**
 * One thing that happened to a room; `id` is its sender. `data` is finite JSON data without `-0`. It is shared with
 * the log and with later frames, so a simulation gives game code a copy.
 */
export type Entry =
  | { readonly kind: "timer"; readonly id: typeof SERVER_ID; readonly name: string }
  | ({ readonly kind: "join"; readonly id: string } & JoinParts)
  /** A silent one frees the peer's place, and game code is not told. Only journals of release 0.1.0 hold any. */
  | { readonly kind: "leave"; readonly id: string; readonly reason: LeaveReason; readonly isSilent?: true }
  | ({ readonly kind: "event" } & Sent)
  | ({ readonly kind: "reply"; readonly id: typeof SERVER_ID } & Reply)
  | { readonly kind: "closing"; readonly id: typeof SERVER_ID }
  | ({ readonly kind: "input" } & Sent);

interface Sent {
  readonly id: string;
  readonly data: unknown;
  /** How many ticks behind the frame's own the sender's screen was. It may have a fraction. */
  readonly behind?: number;
}

export const ENTRY_KINDS: readonly Entry["kind"][] = [
  "timer",
  "join",
  "leave",
  "event",
  "reply",
  "closing",
  "input",
];

export function hasJoinData(entry: Entry): entry is Extract<Entry, { kind: "join" }> {
  return entry.kind === "join" && JOIN_PARTS.some((part) => entry[part] !== undefined);
}

/** The parts that a join has, each as `change` makes it. */
export function mapJoinParts<Mapped>(
  join: JoinParts,
  change: (value: unknown) => Mapped,
): { [Part in keyof JoinParts]?: Mapped } {
  return Object.fromEntries(
    JOIN_PARTS.flatMap((part) => (join[part] === undefined ? [] : [[part, change(join[part])]])),
  );
}

/** What holds from tick to tick, until a frame says otherwise. A change makes a new object. */
export interface Facts {
  /** The wall clock read `atMs` at `tick`, and goes on at `tickRate`. At a rate of 0 it stands still. */
  readonly clock?: readonly [tick: number, atMs: number, tickRate: number];
  /** The ids of the players whose links are up. A client that predicts a world under state sync is told slots. */
  readonly online?: ReadonlySet<string | number>;
}

/** An entry that made its tick fail, and was left out. */
export interface Rejection {
  readonly entry: Entry;
  readonly error: string;
  /** How many of the frame's entries came before it. Older journals do not say. */
  readonly index?: number;
}

/** Everything that one tick is given. A seed and a run of frames are a whole game. */
export interface Frame {
  readonly tick: number;
  /** Timers; joins; leaves by id; events and replies in arrival order; a closing; then each peer's held input, by id. */
  readonly entries: readonly Entry[];
  /** The tick threw even with no player's entries: it has none, and nobody runs it. */
  readonly skipped: boolean;
  readonly facts?: Facts;
  /** It stands for this many ticks, of which `tick` is the last. Running any of them would change nothing. */
  readonly slept?: number;
  /** For the journal alone: no game and no client is given them. */
  readonly rejected?: readonly Rejection[];
}

/** A tick's wall clock, in whole milliseconds. It is 0 in frames of format 1. */
export function nowOf({ tick, facts }: Pick<Frame, "tick" | "facts">): number {
  const [fromTick, atMs, tickRate] = facts?.clock ?? [0, 0, 0];
  return tickRate === 0 ? atMs : atMs + Math.round(((tick - fromTick) * 1000) / tickRate);
}

/** An event that a tick sent out. A world's signal is `{ signal: <class name>, data }`. */
export interface Emitted {
  readonly json: string;
  /** The only peer that may see it; everyone when absent. For `SERVER_ID` it is an `Effect`. */
  readonly to?: string;
}

/** Who is in the game once these entries have run. */
export function presentAfter(before: readonly string[], entries: readonly Entry[]): string[] {
  let ids = [...before];
  for (const { kind, id } of entries) {
    if (kind === "join") ids.push(id);
    else if (kind === "leave") ids = ids.filter((other) => other !== id);
    else if (kind !== "timer") break;
  }
  return ids;
}
