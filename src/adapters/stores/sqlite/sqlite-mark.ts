import { closeSync, constants, existsSync, openSync, readSync, statSync, writeSync } from "node:fs";
import { basename } from "node:path";

const DIGITS = 16;

/**
 * A file beside the journal with the number of its latest transaction. SQLite takes an empty file for a new database,
 * and a short write-ahead log for an ordinary crash, so only something outside them can tell that either was cut.
 * It is written after the transaction is durable: a crash can leave it behind the journal, but never ahead.
 */
export class JournalMark {
  readonly #name: string;
  readonly #descriptor: number;

  /** Throws if the journal has been cut to nothing. It must come first, as SQLite would then delete the write-ahead log. */
  constructor(journal: string) {
    const file = `${journal}-mark`;
    const isEmpty = (): boolean => statSync(journal, { throwIfNoEntry: false })?.size === 0;
    // A new journal is empty for a moment too, but by then it has a mark of 0.
    const isEmptyWithoutMark = isEmpty() && !existsSync(file);
    this.#name = basename(file);
    this.#descriptor = isEmptyWithoutMark ? -1 : openSync(file, constants.O_RDWR | constants.O_CREAT, 0o600);
    if (isEmptyWithoutMark || (this.#read() > 0 && isEmpty()))
      throw new Error(
        "it is empty, so its rooms are lost. Restore a backup, or empty its folder to start afresh",
      );
  }

  /** Call it while no other process can commit. */
  check(latest: number): void {
    if (this.#read() <= latest) return;
    throw new Error(
      `it has lost its latest commits: it or its -wal file was cut, deleted or replaced. Restore a backup as the only file in its folder, or delete ${this.#name} to go on with what is left`,
    );
  }

  write(latest: number): void {
    try {
      writeSync(this.#descriptor, `${latest}`.padStart(DIGITS), 0);
    } catch {
      // The transaction has been made all the same, and a mark may be behind.
    }
  }

  close(): void {
    closeSync(this.#descriptor);
  }

  #read(): number {
    const bytes = Buffer.alloc(DIGITS);
    return Number(bytes.toString("latin1", 0, readSync(this.#descriptor, bytes, 0, DIGITS, 0))) || 0;
  }
}
