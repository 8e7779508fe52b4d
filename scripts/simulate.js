// npm run simulate -- [--seeds N] [--from S] [--jobs J]
//
// The long run of the whole-system test in src/testing/whole-system, spread over threads.
import { once } from "node:events";
import { availableParallelism } from "node:os";
import { parseArgs } from "node:util";
import { isMainThread, parentPort, Worker, workerData } from "node:worker_threads";
import { checkSeed } from "../dist/testing/whole-system/check-seed.js";
import { loadSubjects } from "../dist/testing/whole-system/subjects.js";

if (isMainThread) await runAll();
else await runShare(workerData);

async function runAll() {
  const { values } = parseArgs({
    options: {
      seeds: { type: "string", default: "1000" },
      from: { type: "string", default: "0" },
      jobs: { type: "string", default: `${availableParallelism()}` },
    },
  });
  const [seeds, from, jobs] = [values.seeds, values.from, values.jobs].map(Number);
  if (![seeds - 1, from, jobs - 1].every((value) => Number.isInteger(value) && value >= 0)) {
    console.error("--seeds and --jobs take whole numbers from 1, and --from takes one from 0.");
    process.exit(2);
  }
  const taken = new Int32Array(new SharedArrayBuffer(4));
  let played = 0;
  let failed = 0;
  const workers = Array.from({ length: Math.min(jobs, seeds) }, () =>
    new Worker(new URL(import.meta.url), { workerData: { seeds, from, taken } }).on("message", (failure) => {
      if (failure) console.error(failure);
      if (failure) failed++;
      if (++played % 1000 === 0 || played === seeds) {
        console.log(
          `${played} of ${seeds} seeds, ${failed} failed, ${Math.round(performance.now() / 1000)} s`,
        );
      }
    }),
  );
  await Promise.all(workers.map((worker) => once(worker, "exit")));
  process.exitCode = failed > 0 ? 1 : 0;
}

async function runShare({ seeds, from, taken }) {
  const subjects = await loadSubjects(new URL("../src/testing/whole-system/fixtures/", import.meta.url));
  for (let index = Atomics.add(taken, 0, 1); index < seeds; index = Atomics.add(taken, 0, 1)) {
    parentPort.postMessage(await checkSeed(from + index, subjects));
  }
}
