/* The program of a worker process. Its argument is the id of the main process. */
import type { Socket } from "node:net";
import { extname } from "node:path";
import { Worker } from "node:worker_threads";
import type { ToWorker, WorkerSetup } from "./messages.ts";
import { ProcessTracer, type SentinelSetup } from "./process-tracer.ts";
import { runRooms } from "./run-rooms.ts";

// A terminal or a service manager signals the whole group, and the main process has rooms to save first.
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => {});
process.on("disconnect", () => process.exit());

const tracer = new ProcessTracer();
const early: [ToWorker[], Socket | undefined][] = [];
let hear = (batch: ToWorker[], socket?: Socket): void => void early.push([batch, socket]);

process.once("message", async (setup: WorkerSetup) => {
  process.on("message", (batch: ToWorker[], socket) => hear(batch, socket as Socket | undefined));
  hear = await runRooms(setup, tracer);
  for (const message of early.splice(0)) hear(...message);
});

new Worker(new URL(`./sentinel${extname(import.meta.url)}`, import.meta.url), {
  workerData: { slots: tracer.slots, parent: Number(process.argv[2]) } satisfies SentinelSetup,
  resourceLimits: { maxYoungGenerationSizeMb: 1 },
}).unref();
