// npm run simulate -- [--seeds N] [--from S] [--jobs J] [--only room|server]
//
// The long run of the two simulations in src/tools/simulator, spread over threads.
import { once } from "node:events";
import { availableParallelism } from "node:os";
import { parseArgs } from "node:util";
import { isMainThread, parentPort, Worker, workerData } from "node:worker_threads";
import { checkSeed } from "../dist/tools/simulator/check-seed.js";
import { loadRoomSimulation } from "../dist/tools/simulator/room/simulation.js";
import { loadServerSimulation } from "../dist/tools/simulator/server/simulation.js";

const SIMULATIONS = { room: loadRoomSimulation, server: loadServerSimulation };
/** Hundreds of times what a seed takes. It is CPU time, so that a busy machine fails no seed. */
const STUCK_CPU_MS = 60_000;

if (isMainThread) await runAll();
else await runShare(workerData);

async function runAll() {
  const { values } = parseArgs({
    options: {
      seeds: { type: "string", default: "1000" },
      from: { type: "string", default: "0" },
      jobs: { type: "string", default: `${availableParallelism()}` },
      only: { type: "string" },
    },
  });
  const [seeds, from, jobs] = [values.seeds, values.from, values.jobs].map(Number);
  if (![seeds - 1, from, jobs - 1].every((value) => Number.isInteger(value) && value >= 0)) {
    console.error("--seeds and --jobs take whole numbers from 1, and --from takes one from 0.");
    process.exit(2);
  }
  if (values.only !== undefined && !Object.hasOwn(SIMULATIONS, values.only)) {
    console.error("--only takes room or server.");
    process.exit(2);
  }
  for (const name of values.only ? [values.only] : Object.keys(SIMULATIONS))
    await runOne(name, seeds, from, jobs);
}

async function runOne(name, seeds, from, jobs) {
  const startedAtMs = performance.now();
  const taken = new Int32Array(new SharedArrayBuffer(4));
  const tally = { played: 0, failed: 0 };
  const note = (failure) => {
    if (failure) console.error(failure);
    if (failure) tally.failed++;
    if (++tally.played % 1000 !== 0 && tally.played !== seeds) return;
    const seconds = Math.round((performance.now() - startedAtMs) / 1000);
    console.log(`${name}: ${tally.played} of ${seeds} seeds, ${tally.failed} failed, ${seconds} s`);
  };
  const threads = Math.min(jobs, seeds);
  await Promise.all(
    Array.from({ length: threads }, () => supervise({ name, seeds, from, taken }, threads, note)),
  );
  if (tally.failed > 0) process.exitCode = 1;
}

/** Runs a thread until no seed is left. One that is stuck in a seed is replaced. */
async function supervise(share, threads, note) {
  const cpuMs = () => process.cpuUsage().user / 1000 / threads;
  const worker = new Worker(new URL(import.meta.url), { workerData: share });
  let playing;
  worker.on("message", (message) => {
    if ("seed" in message) playing = { seed: message.seed, sinceMs: cpuMs() };
    else note(message.failure);
  });
  const watch = setInterval(
    () => playing && cpuMs() - playing.sinceMs > STUCK_CPU_MS && worker.terminate(),
    1000,
  );
  const [code] = await once(worker, "exit").finally(() => clearInterval(watch));
  if (code === 0) return;
  note(`Seed ${playing?.seed} never ended. Look for an endless loop.`);
  await supervise(share, threads, note);
}

async function runShare({ name, seeds, from, taken }) {
  const simulation = await SIMULATIONS[name](new URL("../src/tools/simulator/", import.meta.url));
  for (let index = Atomics.add(taken, 0, 1); index < seeds; index = Atomics.add(taken, 0, 1)) {
    parentPort.postMessage({ seed: from + index });
    parentPort.postMessage({ failure: await checkSeed(simulation, from + index) });
  }
}
