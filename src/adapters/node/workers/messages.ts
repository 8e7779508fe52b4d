import type { GameBundle } from "../../../game/bundle.ts";
import type { EntryKey } from "../../../host/probation.ts";
import type { Message } from "../../../runtime/runner/remote-runner.ts";
import type { GamePolicy } from "../../../runtime/runner/room-runner.ts";
import type { RunnerSetup } from "../../../runtime/runner/runner-services.ts";
import type { WorkerFigures } from "../operations/figures.ts";

/** A worker's first message: the plain data of its runner's setup, and what it makes the rest from. */
export interface WorkerSetup
  extends Omit<
    RunnerSetup,
    "clock" | "guard" | "loadBundle" | "games" | "allows" | "onTick" | "tracer" | "isLoopBehind"
  > {
  readonly games: readonly (readonly [name: string, bundle: GameBundle, policy: GamePolicy])[];
  /** The main process's clock, less the machine's monotonic one. */
  readonly clockOffsetMs: number;
  readonly isMeasured: boolean;
  /** The id of the main process. */
  readonly parent: number;
}

/** A link has the id of the call that brought it. */
export type ToWorker =
  | readonly ["call", Message]
  /** With `isHeld` its socket may follow, so what is sent on it waits for `"relay"` or `"adopt"`. */
  | readonly ["attach", Message, isHeld: boolean]
  /** `"adopt"` comes with its socket, and then again without. The first to arrive counts. */
  | readonly ["relay" | "adopt" | "closed" | "path" | "pathClosed", link: number]
  | readonly ["receive" | "signal" | "datagram", link: number, bytes: Uint8Array]
  | readonly ["buffered", link: number, bytes: number]
  | readonly ["figures"]
  | readonly ["exit"];

export type FromWorker =
  | readonly ["call", Message]
  | readonly ["ready"]
  | readonly ["load", busy: number, WorkerFigures | undefined]
  | readonly ["figures", WorkerFigures | undefined]
  /** `"passed"` answers `"adopt"`. `"ask"`: its client wants datagrams. `"closed"`: an adopted socket is gone. */
  | readonly ["attached" | "close" | "passed" | "closed" | "ask", link: number]
  | readonly ["send" | "datagram", link: number, bytes: Uint8Array];

/** The descriptor on which a worker says what it is running, a line of JSON at a time, with no buffer between. */
export const TRACE_FD = 4;
/** How often a worker says how busy it is. */
export const REPORT_MS = 1000;

/** The places of a sentinel's `slots`: the serial of the running room, and the run's deadline by `monotonicMs`. Each is 0 outside game code. */
export const ROOM = 0;
export const DEADLINE = 1;

export interface SentinelSetup {
  readonly slots: Float64Array;
  readonly parent: number;
  readonly leastMs: number;
}

export interface TraceLine {
  readonly serial?: number;
  readonly entries?: readonly EntryKey[];
  /** From the sentinel: game code is near its deadline; or it is beyond stopping, and the worker ends now. */
  readonly alarm?: "stalled" | "hung";
}

/** Sends all the messages of one turn of the event loop as one. */
export class Outbox<Item> {
  readonly #send: (batch: Item[]) => void;
  #batch: Item[] = [];

  constructor(send: (batch: Item[]) => void) {
    this.#send = send;
  }

  post(item: Item): void {
    if (this.#batch.push(item) === 1) setImmediate(this.flush);
  }

  readonly flush = (): void => {
    const batch = this.#batch;
    this.#batch = [];
    if (batch.length > 0) this.#send(batch);
  };
}
