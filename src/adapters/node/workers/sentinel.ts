/*
 * A thread in each worker. It ends the process when the main one is gone, or when game code is beyond stopping: no
 * watchdog can interrupt one long call of a built-in, which may well end with all the memory used.
 */
import { writeSync } from "node:fs";
import { workerData } from "node:worker_threads";
import { monotonicMs } from "../watchdog/shared-memory.ts";
import { DEADLINE, ROOM, type SentinelSetup, TRACE_FD, type TraceLine } from "./messages.ts";

const MOST_SLEEP_MS = 250;
const POLL_MS = 20;
/** How long code may run after its deadline. */
const GRACE_MS = 100;

const { slots, parent, leastMs } = workerData as SentinelSetup;
const never = new Int32Array(new SharedArrayBuffer(4));

function sleep(delayMs: number): void {
  Atomics.wait(never, 0, 0, Math.min(delayMs, MOST_SLEEP_MS));
  if (process.ppid !== parent) process.kill(process.pid, "SIGKILL");
}

function sound(alarm: TraceLine["alarm"]): void {
  try {
    writeSync(TRACE_FD, `${JSON.stringify({ alarm, serial: slots[ROOM] })}\n`);
  } catch {
    process.kill(process.pid, "SIGKILL");
  }
}

/** How long the process has run since the call, in time and in CPU time alike, so that a stall of the machine does not count. */
function stopwatch(): () => number {
  const [sinceMs, before] = [monotonicMs(), process.cpuUsage()];
  return () => {
    const { user, system } = process.cpuUsage(before);
    return Math.min(monotonicMs() - sinceMs, (user + system) / 1000);
  };
}

/** Says whether the run with this deadline is still going when `isTime` says yes. */
function lastsUntil(deadlineMs: number, isTime: () => boolean): boolean {
  while (slots[DEADLINE] === deadlineMs && !isTime()) sleep(POLL_MS);
  return slots[DEADLINE] === deadlineMs;
}

function watch(deadlineMs: number): void {
  const ranMs = stopwatch();
  if (!lastsUntil(deadlineMs, () => ranMs() >= POLL_MS)) return;
  // Well before the end, so that another worker is ready by then.
  sound("stalled");
  if (!lastsUntil(deadlineMs, () => monotonicMs() >= deadlineMs)) return;
  const overMs = stopwatch();
  if (!lastsUntil(deadlineMs, () => overMs() >= GRACE_MS)) return;
  sound("hung");
  process.kill(process.pid, "SIGKILL");
}

const halfMs = leastMs / 2;
for (;;) {
  const deadlineMs = slots[DEADLINE];
  const leftMs = deadlineMs === 0 ? halfMs : Math.min(halfMs, deadlineMs - halfMs - monotonicMs());
  if (leftMs > 0) sleep(leftMs);
  else watch(deadlineMs);
}
