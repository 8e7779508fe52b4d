import type { Clock } from "../../clock.ts";
import type { EntryWrite } from "../../store.ts";

/** Far more than a store loses when it fails over. */
const RECENT_MS = 60_000;

type Key = Pick<EntryWrite, "namespace" | "id">;

/** The entries that a room writes with its commits. It remembers the recent ones, for a store that loses them. */
export class RoomRevisions {
  readonly #clock: Clock;
  /** Oldest first. */
  readonly #recent = new Map<string, { readonly entry: EntryWrite; readonly atMs: number }>();
  readonly #unsaved = new Map<string, EntryWrite>();
  #taken: [string, EntryWrite][] = [];

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  get hasUnsaved(): boolean {
    return this.#unsaved.size > 0;
  }

  add(entry: EntryWrite): void {
    const [key, atMs] = [keyOf(entry), this.#clock.now()];
    this.#recent.delete(key);
    for (const [old, { atMs: oldAtMs }] of this.#recent) {
      if (atMs - oldAtMs < RECENT_MS || this.#unsaved.has(old)) break;
      this.#recent.delete(old);
    }
    this.#recent.set(key, { entry, atMs });
    this.#unsaved.set(key, entry);
  }

  /** What it last wrote under a key, if that was recent or is not yet durable. */
  recent(key: Key): string | undefined {
    const last = this.#recent.get(keyOf(key));
    const isRecent = last && this.#clock.now() - last.atMs < RECENT_MS;
    return (isRecent ? last.entry : this.#unsaved.get(keyOf(key)))?.json;
  }

  /** All that is not yet durable. */
  take(): EntryWrite[] | undefined {
    this.#taken = [...this.#unsaved];
    return this.hasUnsaved ? this.#taken.map(([, entry]) => entry) : undefined;
  }

  /** What was last taken is durable. */
  confirm(): void {
    for (const [key, entry] of this.#taken.splice(0))
      if (this.#unsaved.get(key) === entry) this.#unsaved.delete(key);
  }

  /** Has the next commit write the recent ones again. Older ones could bring back a profile that has been deleted. */
  renew(): void {
    const sinceMs = this.#clock.now() - RECENT_MS;
    for (const [key, { entry, atMs }] of this.#recent) if (atMs > sinceMs) this.#unsaved.set(key, entry);
  }
}

function keyOf({ namespace, id }: Key): string {
  return `${namespace}\n${id}`;
}
