import type { ByteArena } from "../codec/byte-arena.ts";
import type { Emitted, Frame } from "./frame.ts";
import type { Spectator } from "./game.ts";

/** State that can be read and compared: a simulation, or a client's replica of one. */
export interface StateSource<State = unknown> {
  /** Only for reading. A room's is plain data that stays as it is; a world's `Core` changes in place. */
  readonly state: State;
  /** 32 unsigned bits; equal for equal states on every engine, in a simulation or in a replica. */
  hash(): number;
}

/** Judges what a tick has emitted, if anything. If it throws, the tick has failed. */
export type Vet = (frame: Frame, emitted: readonly Emitted[]) => void;

/** Whether a spectator may be sent the view of the player with this id. */
export type MayFollow = (spectator: Spectator, player: string) => boolean;

/** Hears of a call of `seenBy`, with its input as the game had it. `sender` is an id, or a world's slot. */
export type RewindListener = (sender: unknown, behind: number | undefined, data: unknown) => void;

/** One running game, room or world. Nothing above this interface knows which. */
export interface Simulation<State = unknown> extends StateSource<State> {
  /**
   * Runs one tick. If it throws, the state is as it was before the call. `isUnproven`: the frame is not in a log
   * yet, so the state that it leaves is checked in full.
   */
  step(frame: Frame, isUnproven?: boolean, vet?: Vet): readonly Emitted[];
  /** Throws what `step` would throw, and leaves the state as it was either way. */
  rehearse(frame: Frame, vet?: Vet): void;
  /**
   * Whether the last step changed nothing and read no time or random number, and no view reads the tick.
   * If it also emitted nothing, a later tick with the same entries and the same players online does nothing either.
   */
  readonly isAtRest: boolean;
  /** In a room that is not at rest, why: its `view` takes the tick, or the last step read the time or changed the state. */
  readonly unrest?: "view" | "time" | "state";
  /** Whether a step of this frame would leave it at rest, and emit nothing. The state stays as it was. */
  wouldRest?(frame: Frame): boolean;
  /** Whether any of its ticks has asked who is online. */
  readonly readsOnline: boolean;
  /** A frame that comes to the same, whose joins hold only the data that the game uses. The state stays as it was. */
  redactJoins(frame: Frame): Frame;
  /** The whole state, self-describing enough for `Game.migrate` under other code. */
  save(): Uint8Array;
  /** Takes on the state of another simulation or a replica of the same game, which stays untouched. */
  overwrite(source: StateSource<State>): void;
  /** Starts the stream of updates that state sync sends. A simulation has at most one. */
  openFeed(): StateFeed;
  /** In a game that has a `listing`: the JSON of what that returns now. The state stays as it was, even if it throws. */
  readonly listing?: () => string | undefined;
  /** In a game that has a `mayFollow`: that rule on the state as it stands, which it cannot change. */
  readonly openFollowRule?: () => MayFollow;
  /** For a debugger. */
  watchRewinds?(listener: RewindListener): void;
  /** As plain data, what `seenBy` would give an entry that is `behind` the next tick, which is `tick`. */
  recall?(tick: number, behind: number): unknown;
  /** The player slot that a peer holds, in a game that has slots. */
  slotOf(id: string): number | undefined;
  /** The first place where another state of this game differs, with both values, in the author's names. */
  describeDifference(other: StateSource<State>): string | undefined;
  /** Frees what no garbage collector would: WebAssembly memory. Call it on giving a simulation up. Using it again takes that memory back. */
  dispose(): void;
}

export const NO_CHANGE: Uint8Array = new Uint8Array(0);

/** The sending end of state sync: each viewer has one chain of updates, for its `Replica`. */
export interface StateFeed {
  /**
   * Captures the state as it stands. It need not be called every tick. With `mayOmit`, a viewer for whom nothing has
   * changed gets `NO_CHANGE` for a delta, and its replica is given nothing.
   */
  advance(tick: number, viewers: readonly string[], mayOmit?: boolean): FeedUpdate;
}

/** What one `advance` captured. It holds until the simulation next changes. Results are the caller's to keep. */
export interface FeedUpdate {
  /**
   * For a viewer that applied its previous update. Viewers that share an encoding get the very same array.
   * `undefined` if the viewer is in `faults`: its chain goes on with the next update that it has.
   */
  delta(viewer: string): Uint8Array | undefined;
  /** For a viewer with nothing; later deltas follow on from it. */
  snapshot(viewer: string): Uint8Array | undefined;
  /** What game code threw while working out a viewer's share of the state. Under `SERVER_ID`, a fault that stops no viewer. */
  readonly faults: ReadonlyMap<string, unknown>;
  /** Holds the deltas, where each viewer has its own. */
  readonly arena?: ByteArena;
}

/** The receiving end of state sync. It needs no game code. */
export interface Replica<State = unknown> extends StateSource<State> {
  /** Takes a snapshot or the next delta. Bytes that are neither throw a `"malformed"` error. */
  apply(update: Uint8Array): void;
}
