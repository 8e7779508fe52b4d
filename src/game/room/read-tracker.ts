import { setField } from "../../core/codec/plain.ts";

/** Lends plain data to game code, and notes which parts of it the code looks at. */
export class ReadTracker {
  /** What game code is given. */
  readonly lent: unknown;
  readonly #data: unknown;
  readonly #read = new Map<string, ReadTracker>();
  /** Keys that the code knows to be there, whether or not it has read their values. */
  readonly #seen = new Set<string | symbol>();

  constructor(data: unknown) {
    this.#data = data;
    this.lent = typeof data === "object" && data !== null ? this.#watch(data) : data;
  }

  /** The data without what was not read. The same code does the same with it. */
  get read(): unknown {
    const data = this.#data;
    if (typeof data !== "object" || data === null) return data;
    const partAt = (key: string): unknown => this.#read.get(key)?.read ?? null;
    if (Array.isArray(data)) return data.map((_, index) => partAt(String(index)));
    const kept = {};
    for (const key of Object.keys(data)) if (this.#seen.has(key)) setField(kept, key, partAt(key));
    return kept;
  }

  /** Values are behind accessors, which still work when they are frozen or copied. The proxy is for the keys. */
  #watch(data: object): object {
    const watched = Array.isArray(data) ? [] : {};
    for (const [key, part] of Object.entries(data)) {
      const open = { enumerable: true, configurable: true };
      const see = (): unknown => this.#see(key);
      Object.defineProperty(watched, key, {
        ...open,
        get: () => {
          see();
          const tracker = this.#read.get(key) ?? new ReadTracker(part);
          this.#read.set(key, tracker);
          return tracker.lent;
        },
        // What the code has written over is its own.
        set(value: unknown) {
          see();
          Object.defineProperty(this, key, { ...open, writable: true, value });
        },
      });
    }
    return new Proxy(watched, {
      has: (copy, key) => Reflect.has(copy, this.#see(key)),
      getOwnPropertyDescriptor: (copy, key) => Reflect.getOwnPropertyDescriptor(copy, this.#see(key)),
      ownKeys: (copy) => Reflect.ownKeys(copy).map((key) => this.#see(key)),
    });
  }

  #see(key: string | symbol): string | symbol {
    this.#seen.add(key);
    return key;
  }
}
