import { randomToken } from "../../client/identity.ts";
import { messageOf, TickworkError } from "../../core/errors.ts";
import { FORMAT_VERSION } from "../../core/journal/record.ts";

const VERSION = 1;
const SHELF = "entries";
/** Every key but these two is an array, and arrays sort after strings. */
const OWNER = "owner";
const WRITER = "writer";

/** The page that last opened a save. */
interface Writer {
  readonly format: number;
  /** The hash of its game. */
  readonly code: string;
  readonly loadedAtMs: number;
}

export type Key = (string | number)[];

/** Sets a key; or deletes it, and with `until` all keys from it to just before that. */
export interface Change {
  readonly key: Key;
  readonly value?: unknown;
  readonly until?: Key;
}

/**
 * One save in IndexedDB. Whoever opened it last owns it, and a write by anyone else fails. Unlike a lock, that needs no
 * secure context, and a tab that is frozen or half reloaded cannot hold it up.
 */
export class SaveDatabase {
  readonly #name: string;
  readonly #writer: Writer;
  readonly #token = randomToken();
  #connection: IDBDatabase | undefined;

  constructor(project: string, save: string, code: string) {
    if (typeof save !== "string" || save === "")
      throw new TickworkError("bad-config", 'A save is named by a string, such as "slot-1".');
    this.#name = `tickwork ${JSON.stringify([project, save])}`;
    this.#writer = { format: FORMAT_VERSION, code, loadedAtMs: performance.timeOrigin };
  }

  /** Takes the save over, and returns all that it holds, in the order of its keys. It leaves a newer page's alone. */
  async take(): Promise<[Key, unknown][]> {
    let refusal: TickworkError | undefined;
    const [keys, values] = await this.#transact((shelf) => {
      const last = shelf.get(WRITER);
      last.onsuccess = () => {
        refusal = last.result && refusalOf(this.#writer, last.result);
        if (refusal) return;
        shelf.put(this.#token, OWNER);
        shelf.put(this.#writer, WRITER);
      };
      const all = IDBKeyRange.lowerBound([]);
      return [shelf.getAllKeys(all), shelf.getAll(all)] as const;
    }).catch(unavailable);
    if (refusal) {
      this.close();
      throw refusal;
    }
    const found = values.result;
    return keys.result.map((key, index) => [key as Key, found[index]]);
  }

  /** Makes all the changes or none. */
  async write(changes: readonly Change[]): Promise<void> {
    const attempt = (): Promise<IDBRequest> =>
      this.#transact((shelf) => {
        const owner = shelf.get(OWNER);
        owner.onsuccess = () => {
          if (owner.result !== this.#token) return;
          for (const { key, value, until } of changes) {
            if (value !== undefined) shelf.put(value, key);
            else shelf.delete(until ? IDBKeyRange.bound(key, until, false, true) : key);
          }
        };
        return owner;
      });
    // A browser may cut the connection of a tab in the background. The second attempt has a new one.
    const owner = await attempt().catch(attempt).catch(unwritable);
    if (owner.result !== this.#token) throw replaced();
  }

  async clear(): Promise<void> {
    // To delete a database waits for every tab that has it open, so that is kept for one that this release cannot open.
    await this.#transact((shelf) => shelf.clear())
      .catch((cause) =>
        isUpgraded(cause) ? resultOf(indexedDB.deleteDatabase(this.#name)) : Promise.reject(cause),
      )
      .catch(unavailable);
  }

  close(): void {
    this.#connection?.close();
    this.#connection = undefined;
  }

  /** Resolves once what `work` asked for is committed. */
  async #transact<Result>(work: (shelf: IDBObjectStore) => Result): Promise<Result> {
    try {
      this.#connection ??= await this.#connect();
      const transaction = this.#connection.transaction(SHELF, "readwrite");
      const result = work(transaction.objectStore(SHELF));
      await new Promise((resolve, reject) => {
        transaction.oncomplete = resolve;
        transaction.onabort = () => reject(transaction.error);
      });
      return result;
    } catch (thrown) {
      this.close();
      throw thrown;
    }
  }

  async #connect(): Promise<IDBDatabase> {
    const request = indexedDB.open(this.#name, VERSION);
    request.onupgradeneeded = () => request.result.createObjectStore(SHELF);
    const connection = await resultOf(request);
    connection.onversionchange = () => this.close();
    return connection;
  }
}

function resultOf<Result>(request: IDBRequest<Result>): Promise<Result> {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

/** A tab left open across a deploy would migrate the save back to its own code. After a rollback, the page is the newer. */
function refusalOf(own: Writer, last: Writer): TickworkError | undefined {
  if (last.format > own.format) return newerFormat();
  // A time to come only shows that the clock was set back. So a reload always ends this refusal.
  const isLater = last.loadedAtMs > own.loadedAtMs && last.loadedAtMs <= Date.now();
  if (last.code === own.code || !isLater) return undefined;
  return new TickworkError(
    "newer-code",
    "A newer version of this game has opened this save. Reload the page.",
  );
}

function newerFormat(): TickworkError {
  return new TickworkError(
    "newer-format",
    "A newer version of this game wrote this save, and this one cannot read it. Reload the page.",
  );
}

function replaced(): TickworkError {
  return new TickworkError("replaced", "This saved game has been opened in another tab, or deleted.");
}

function unavailable(cause: unknown): never {
  if (isUpgraded(cause)) throw newerFormat();
  if (isFull(cause)) unwritable(cause);
  const message = `Saved games cannot be kept here: allow this site to store data, or play without saving. (${messageOf(cause)})`;
  throw new TickworkError("storage-blocked", message, { cause });
}

function unwritable(cause: unknown): never {
  if (isUpgraded(cause)) throw replaced();
  if (isFull(cause)) {
    const message =
      "The game cannot be saved, as this browser's storage is full. Free some space, and reload.";
    throw new TickworkError("storage-full", message, { cause });
  }
  const message = `The game could not be saved. Reload to go on from its last save. (${messageOf(cause)})`;
  throw new TickworkError("store-failed", message, { cause });
}

function isFull(cause: unknown): boolean {
  return (cause as DOMException | null)?.name === "QuotaExceededError";
}

function isUpgraded(cause: unknown): boolean {
  return (cause as DOMException | null)?.name === "VersionError";
}
