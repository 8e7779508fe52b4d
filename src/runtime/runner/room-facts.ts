import type { EntryWrite, RoomWrite } from "../store.ts";

/** What a write says of a room beside its log. */
type Facts = {
  -readonly [Name in
    | "metadata"
    | "listing"
    | "wakeAtMs"
    | "mailTaken"
    | "entryWrites"
    | "revisions"]?: RoomWrite[Name];
};

/** A room's facts, each of which is written only when it has changed. */
export class RoomFacts {
  /** What the next write is to have. */
  unsaved: Facts | undefined;
  #known: Facts;

  constructor(stored: Facts) {
    this.#known = stored;
  }

  note<Name extends keyof Facts>(name: Name, value: Facts[Name]): void {
    if (this.#known[name] === value) return;
    this.#known[name] = value;
    this.unsaved = { ...this.unsaved, [name]: value };
  }

  noteEntries(writes: readonly EntryWrite[]): void {
    if (writes.length > 0)
      this.unsaved = { ...this.unsaved, entryWrites: [...(this.unsaved?.entryWrites ?? []), ...writes] };
  }

  /** The last write is durable. */
  confirm(): void {
    this.#known.revisions = this.unsaved = undefined;
  }

  /** The store has lost them, so each is news again. */
  forget(): void {
    this.#known = {};
  }
}
