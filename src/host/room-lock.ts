import { Refusal } from "../core/protocol/refusal.ts";

/** How a locked room's own players are noted. The keys are a stored format. */
export interface LockNotes {
  /** Those who had a place when it was locked. */
  readonly players: readonly string[];
  /** Those whom the latest `lock` named. */
  readonly except: readonly string[];
}

/** Keeps new players out of a room. Its own may leave and come back. */
export class RoomLock {
  #notes: LockNotes | null = null;
  #isChanged = false;

  get isLocked(): boolean {
    return this.#notes !== null;
  }

  get notes(): LockNotes | null {
    return this.#notes;
  }

  /** Throws unless the player may come in. */
  check(id: string): void {
    if (this.#refuses(id)) throw new Refusal("room-locked", "This room is locked, and takes no new players.");
  }

  /** To lock a locked room changes only who is excepted. */
  lock(players: readonly string[], except: readonly string[]): void {
    const before = this.#notes;
    if (before?.except.length === except.length && except.every((id, at) => id === before.except[at])) return;
    this.#change({ players: before?.players ?? players, except });
  }

  unlock(): void {
    if (this.#notes) this.#change(null);
  }

  /** A player who was kicked is a stranger again. */
  forget(id: string): void {
    if (!this.#notes || this.#refuses(id)) return;
    const others = (ids: readonly string[]): string[] => ids.filter((other) => other !== id);
    this.#change({ players: others(this.#notes.players), except: others(this.#notes.except) });
  }

  /** `undefined` if nothing has changed, and `null` if the room has been unlocked. */
  takeChanges(): LockNotes | null | undefined {
    const isChanged = this.#isChanged;
    this.#isChanged = false;
    return isChanged ? this.#notes : undefined;
  }

  restore(notes: LockNotes | null): void {
    this.#notes = notes;
  }

  #refuses(id: string): boolean {
    return this.#notes !== null && !this.#notes.players.includes(id) && !this.#notes.except.includes(id);
  }

  #change(notes: LockNotes | null): void {
    this.#notes = notes;
    this.#isChanged = true;
  }
}

/** The lock as the last of a journal's notes left it. */
export function lockIn(ledger: readonly { readonly lock?: LockNotes | null }[]): LockNotes | null {
  return ledger.findLast(({ lock }) => lock !== undefined)?.lock ?? null;
}
