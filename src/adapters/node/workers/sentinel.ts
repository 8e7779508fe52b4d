/* A thread in each worker. It ends the process when the main one is gone, or when game code is beyond stopping. */
import { writeSync } from "node:fs";
import { workerData } from "node:worker_threads";
import { TRACE_FD, type TraceLine } from "./messages.ts";
import { type SentinelSetup, SLOTS } from "./process-tracer.ts";

const POLL_MS = 50;
/** How long past its limit code may run, in time and in CPU time alike. The watchdog stops all but a long built-in at once. */
const GRACE_MS = 200;

const { slots, parent } = workerData as SentinelSetup;
const cpuMs = (): number => {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
};
const sound = (alarm: TraceLine["alarm"]): void =>
  void writeSync(TRACE_FD, `${JSON.stringify({ alarm, serial: slots[SLOTS.room] })}\n`);

let watched = { run: 0, atMs: 0, cpuMs: 0, isStalled: false };
for (;;) {
  Atomics.wait(slots, SLOTS.never, 0, POLL_MS);
  if (process.ppid !== parent) process.kill(process.pid, "SIGKILL");
  const [run, limitMs] = [Atomics.load(slots, SLOTS.run), Atomics.load(slots, SLOTS.limitMs)];
  if (limitMs === 0) continue;
  if (run !== watched.run) watched = { run, atMs: performance.now(), cpuMs: cpuMs(), isStalled: false };
  const overMs = Math.min(performance.now() - watched.atMs, cpuMs() - watched.cpuMs) - limitMs;
  if (overMs > POLL_MS && !watched.isStalled) sound("stalled");
  watched.isStalled = overMs > POLL_MS;
  if (overMs < GRACE_MS) continue;
  try {
    sound("hung");
  } finally {
    process.kill(process.pid, "SIGKILL");
  }
}
