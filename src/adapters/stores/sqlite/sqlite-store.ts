import { mkdirSync } from "node:fs";
import { extname, join, resolve } from "node:path";
import { Worker } from "node:worker_threads";
import { messageOf, TickworkError } from "../../../core/errors.ts";
import type { Store } from "../../../runtime/store.ts";
import { createMemoryStore } from "../memory/memory-store.ts";
import { forwardingStore } from "../tables/table-store.ts";
import { batchFrames } from "./frame-batch.ts";
import type { Answer, Call } from "./sqlite-worker.ts";

const IN_MEMORY = ":memory:";
export const DEFAULT_DATA = ".tickwork";
export const JOURNAL_FILE = "journal.db";

/** Opens the journal in a folder, or in memory. SQLite is loaded on a thread of its own, so that no tick waits for a disk. */
export async function openSqliteStore(folder: string): Promise<Store> {
  if (folder === IN_MEMORY) return createMemoryStore({ now: Date.now });
  const file = join(resolve(folder), JOURNAL_FILE);
  const failed = (why: string): TickworkError =>
    new TickworkError("store-failed", `The journal at ${file} failed: ${why}.`);
  try {
    // Rooms' seeds and secrets are in it.
    mkdirSync(folder, { recursive: true, mode: 0o700 });
  } catch (error) {
    throw failed(`${messageOf(error)}. Choose a folder that can be written with --data`);
  }
  const worker = new Worker(new URL(`./sqlite-worker${extname(import.meta.url)}`, import.meta.url), {
    workerData: file,
    // Flags such as --input-type or --eval are meant for the main script alone.
    execArgv: [],
  });
  const waiting: ((answer: Answer) => void)[] = [];
  let death: string | undefined;
  let damage: string | undefined;
  worker.on("message", (answer: Answer) => {
    if ("failure" in answer && answer.isDamage) damage ??= failed(answer.failure).message;
    waiting.shift()?.(answer);
  });
  worker.on("error", (error) => {
    death = messageOf(error);
  });
  worker.on("exit", () => {
    death ??= "it is closed";
    for (const settle of waiting.splice(0)) settle({ failure: death });
  });

  function ask<Result>(call?: Call): Promise<Result> {
    if (death !== undefined) return Promise.reject(failed(death));
    if (call) worker.postMessage(call);
    return new Promise((succeed, fail) => {
      waiting.push((answer) =>
        "failure" in answer ? fail(failed(answer.failure)) : succeed(answer.result as Result),
      );
    });
  }

  await ask().catch(async (error) => {
    await worker.terminate();
    throw error;
  });
  let closed: Promise<void> | undefined;
  const close = (): Promise<void> => {
    closed ??= ask<void>({ method: "close", parameters: [] }).finally(() => worker.terminate());
    // A call that reached the closed database would make the driver panic, which ends the process.
    death ??= "it is closed";
    return closed;
  };
  const commit: Store["commit"] = (nodeId, writes) =>
    ask({ method: "commit", parameters: [nodeId, ...batchFrames(writes)] });
  return {
    ...forwardingStore((method, parameters) => ask({ method, parameters })),
    commit,
    close,
    get damage() {
      return damage;
    },
  };
}
