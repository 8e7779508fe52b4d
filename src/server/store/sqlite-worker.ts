import { type MessagePort, parentPort, workerData } from "node:worker_threads";
import { SqliteConnection } from "./sqlite-connection.ts";
import { SqliteDatabase } from "./sqlite-database.ts";
import type { Store } from "./store.ts";

export interface Call {
  readonly method: keyof Store;
  readonly parameters: readonly unknown[];
}

/** One for each call, in order. The first answers the opening of the file. */
export type Answer = { readonly result: unknown } | { readonly failure: string };

const port = parentPort as MessagePort;

function answer(work: () => unknown): void {
  try {
    port.postMessage({ result: work() } satisfies Answer);
  } catch (error) {
    port.postMessage({ failure: (error as Error).message } satisfies Answer);
  }
}

answer(() => {
  const database = new SqliteDatabase(new SqliteConnection(workerData));
  port.on("message", ({ method, parameters }: Call) =>
    answer(() => Reflect.apply(database[method], database, parameters)),
  );
});
