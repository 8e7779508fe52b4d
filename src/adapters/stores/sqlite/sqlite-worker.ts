import { type MessagePort, parentPort, workerData } from "node:worker_threads";
import type { Method } from "../tables/table-store.ts";
import { SqliteConnection } from "./sqlite-connection.ts";
import { SqliteDatabase } from "./sqlite-database.ts";

export interface Call {
  readonly method: Method | "close";
  readonly parameters: readonly unknown[];
}

/** One for each call, in order. The first answers the opening of the file. */
export type Answer = { readonly result: unknown } | { readonly failure: string; readonly isDamage?: boolean };

const port = parentPort as MessagePort;

function answer(work: () => unknown): void {
  try {
    port.postMessage({ result: work() } satisfies Answer);
  } catch (error) {
    const { message, code } = error as Error & { code?: string };
    const isDamage = /^SQLITE_(CORRUPT|NOTADB)/.test(code ?? "");
    const failure = isDamage
      ? `it is damaged (${message}). Restore a backup, or save what is left with sqlite3's .recover`
      : message;
    port.postMessage({ failure, isDamage } satisfies Answer);
  }
}

answer(() => {
  const database = new SqliteDatabase(new SqliteConnection(workerData));
  port.on("message", ({ method, parameters }: Call) =>
    answer(() => Reflect.apply(database[method], database, parameters)),
  );
});
