import { randomToken } from "../../client/identity.ts";
import { messageOf, TickworkError } from "../../core/errors.ts";

const VERSION = 1;
const SHELF = "entries";
/** Every other key is an array, and arrays sort after strings. */
const OWNER = "owner";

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
  readonly #token = randomToken();
  #connection: IDBDatabase | undefined;

  constructor(project: string, save: string) {
    if (typeof save !== "string" || save === "")
      throw new TickworkError("bad-config", 'A save is named by a string, such as "slot-1".');
    this.#name = `tickwork ${JSON.stringify([project, save])}`;
  }

  /** Takes the save over, and returns all that it holds, in the order of its keys. */
  async take(): Promise<[Key, unknown][]> {
    const [keys, values] = await this.#transact((shelf) => {
      shelf.put(this.#token, OWNER);
      const all = IDBKeyRange.lowerBound([]);
      return [shelf.getAllKeys(all), shelf.getAll(all)] as const;
    }).catch(unavailable);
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
    if (owner.result !== this.#token)
      throw new TickworkError("replaced", "This saved game has been opened in another tab, or deleted.");
  }

  async clear(): Promise<void> {
    await this.#transact((shelf) => shelf.clear()).catch(unavailable);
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

  #connect(): Promise<IDBDatabase> {
    return new Promise((resolve, reject) => {
      const request = indexedDB.open(this.#name, VERSION);
      request.onupgradeneeded = () => request.result.createObjectStore(SHELF);
      request.onerror = () => reject(request.error);
      request.onsuccess = () => {
        request.result.onversionchange = () => this.close();
        resolve(request.result);
      };
    });
  }
}

function unavailable(cause: unknown): never {
  if (isFull(cause)) unwritable(cause);
  const message = `Saved games cannot be kept here: allow this site to store data, or play without saving. (${messageOf(cause)})`;
  throw new TickworkError("storage-blocked", message, { cause });
}

function unwritable(cause: unknown): never {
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
