/* The program of a worker process. */
import type { Socket } from "node:net";
import type { ToWorker, WorkerSetup } from "./messages.ts";
import { runRooms } from "./run-rooms.ts";

// A terminal or a service manager signals the whole group, and the main process has rooms to save first.
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => {});
process.on("disconnect", () => process.exit());

const early: [ToWorker[], Socket | undefined][] = [];
let hear = (batch: ToWorker[], socket?: Socket): void => void early.push([batch, socket]);

process.once("message", async (setup: WorkerSetup) => {
  process.on("message", (batch: ToWorker[], socket) => hear(batch, socket as Socket | undefined));
  hear = await runRooms(setup);
  for (const message of early.splice(0)) hear(...message);
});
