import type { EncoderScratch } from "../../core/codec/tree-encoder.ts";
import type { RecordCodec } from "../../core/journal/record.ts";
import type { Limits } from "../../core/protocol/limits.ts";
import type { LoadedGame } from "../../game/loaded-game.ts";
import type { Player } from "../../host/observer.ts";
import type { Ports } from "../ports.ts";
import type { RoomName } from "../store.ts";
import type { GamePolicy, RunnerOwner } from "./room-runner.ts";
import type { Tracer } from "./room-trace.ts";
import type { Scheduler } from "./scheduler.ts";
import type { Slicer } from "./slicer.ts";

/** What a runner is made with, in the process where it runs. */
export interface RunnerSetup extends Pick<Ports, "clock" | "guard" | "loadBundle"> {
  readonly limits: Limits;
  readonly games: ReadonlyMap<string, { readonly loaded: LoadedGame; readonly policy: GamePolicy }>;
  /** How far back each room keeps its log in memory, for a debugger. */
  readonly historyTicks?: number;
  /** Whether the store can lose a write that it has confirmed, as a cluster's Redis can. */
  readonly mayForget?: boolean;
  /** Only in a worker. */
  readonly tracer?: Tracer;
  /** Whether work is waiting that takes many turns of the event loop. */
  isLoopBehind?(): boolean;
  /** Told how long each tick took, and how long after its time its sending began. */
  onTick?(tookMs: number, lateMs: number): void;
  /** The `onInput` hook. It answers at once, so it is no message: a game that has it runs beside its hooks. */
  allows?(name: RoomName, tick: number, player: Player, lane: "input" | "event", data: unknown): boolean;
}

/** What all of a runner's rooms share. */
export interface RunnerServices extends Omit<RunnerSetup, "games"> {
  readonly owner: RunnerOwner;
  readonly scheduler: Scheduler;
  readonly slicer: Slicer;
  readonly records: RecordCodec;
  readonly scratch: EncoderScratch;
  readonly lease: { untilMs: number; fallbackUrls: readonly string[] };
}
