/* The thread that `WatchdogThread` starts. It sleeps until the latest deadline, and stops a run that is still going. */
import { Session } from "node:inspector";
import { parentPort, workerData } from "node:worker_threads";
import type { WatchdogSetup } from "./shared-memory.ts";
import { IDLE, IS_DEBUGGED, IS_PARKED, monotonicMs, RUN, STOPPING } from "./shared-memory.ts";

/** Under a debugger, a run is stopped only when it has used this many limits of CPU time, and never less than this share. */
const BUSY_SHARE = 0.03;
const BUSY_LIMITS = 4;

const { flags, deadlineMs, originMs, leastMs, stops } = workerData as WatchdogSetup;

/** A session that stayed connected would have the process say, as it exits, that it waits for a debugger. */
function withSession(use: (session: Session) => void): void {
  const session = new Session();
  session.connectToMainThread();
  use(session);
  session.disconnect();
}

function sleep(delayMs: number): void {
  Atomics.wait(flags, IS_PARKED, 0, delayMs);
}

/** A breakpoint takes time and no CPU. */
function isLooping(run: number): boolean {
  for (let usedMs = 0; usedMs < BUSY_LIMITS * leastMs; ) {
    const before = process.cpuUsage();
    sleep(leastMs);
    const { user, system } = process.cpuUsage(before);
    const cpuMs = (user + system) / 1000;
    if (Atomics.load(flags, RUN) !== run || cpuMs < BUSY_SHARE * leastMs) return false;
    usedMs += cpuMs;
  }
  return true;
}

function stop(run: number): void {
  // From here on the main thread cannot leave the run, so the stop strikes nothing else.
  if (Atomics.compareExchange(flags, RUN, run, STOPPING) !== run) return;
  stops.postMessage(undefined);
  withSession((session) => session.post("Runtime.terminateExecution"));
}

// Where that is not allowed, the thread ends here, and is never relied on.
withSession(() => {});
parentPort?.postMessage("ready");
for (;;) {
  const run = Atomics.load(flags, RUN);
  const leftMs = deadlineMs[0] - (monotonicMs() - originMs);
  if (leftMs > 0) {
    sleep(Math.min(leftMs, leastMs));
  } else if (run === IDLE || run === STOPPING) {
    Atomics.store(flags, IS_PARKED, 1);
    Atomics.wait(flags, RUN, run);
    Atomics.store(flags, IS_PARKED, 0);
  } else if (!Atomics.load(flags, IS_DEBUGGED) || isLooping(run)) {
    stop(run);
  }
}
