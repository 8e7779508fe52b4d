import { Refusal } from "../../../core/protocol/refusal.ts";
import type { EntryKey } from "../../../host/probation.ts";
import type { RoomRunner, RunnerOwner } from "../room-runner.ts";

/** A runner that can die by itself, as a process does. */
export interface Worker {
  /** Once it has died, each call that wants an answer is refused. */
  readonly runner: RoomRunner;
  /** If it is a process. */
  readonly pid?: number | undefined;
  /** Resolves when it is gone. That is no death. */
  close(): Promise<void>;
}

export interface WorkerDeath {
  /** To follow "A worker ended:". */
  readonly cause: string;
  /** The `serial` of the room whose code was running, if that is known. */
  readonly serial?: number;
  /** What a room on probation was running. */
  readonly entries?: readonly EntryKey[];
  /** Whether that code is sure to be the cause. A worker may also be killed from outside, at any moment. */
  readonly isProven?: boolean;
}

/** What a worker's pool hears of it, beside what any runner tells its owner. */
export interface WorkerListener {
  /** About once a second: the share of the time that its thread was busy. */
  loaded(busy: number): void;
  /** Game code is near its deadline, so the worker may be about to die. */
  stalled(): void;
  /** Called before its waiting calls are refused. */
  died(death: WorkerDeath): void;
}

export type StartWorker = (owner: RunnerOwner, listener: WorkerListener) => Worker;

/** For the calls and the links of a worker that has died. */
export function workerGone(): Refusal {
  return new Refusal("unavailable", "This room is moving to another process.", 0);
}
