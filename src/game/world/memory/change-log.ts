/** A running loop, which trusts its list until it hears of an entity that may have left its filter. */
export interface Watcher {
  /** Returns whether it has yet to pass that id. */
  noticeDeparture(entity: number): boolean;
}

/** Higher than any id, and so ahead of any loop. */
const ANY_ENTITY = 0x3fffffff;

/**
 * What has lately happened to entities and their components. Filters catch up from it when they are
 * read, and only the latest loop is told, so a change costs the same however many of either there are.
 * It deals in words: runs of 32 ids, as the index has them.
 */
export class ChangeLog {
  /** How many words have been recorded. */
  version = 0;
  /** No id below 32 times this is free. */
  firstOpenWord = 0;
  /** How many loops have started. */
  #loopCount = 0;
  #runningLoops = 0;
  /** Whether the latest loop started within another. */
  #isNested = false;
  /** What `#loopCount` was when each id was last removed ahead of a loop. Most worlds never need it. */
  #removedIn: Float64Array | undefined;
  /** The latest words. Any further back, and going over all of the index is quicker. */
  readonly #recent: Int32Array;
  /** A word that nobody has looked at since it was recorded needs no second entry. */
  #unseenWord = -1;
  #watcher: Watcher | undefined;

  constructor(capacity: number) {
    this.#recent = new Int32Array(capacity >> 5);
  }

  /** Some entity in this word has been created or removed, or has gained or lost a component. */
  record(word: number): void {
    if (word !== this.#unseenWord) this.#append(word);
  }

  /** An entity has changed in a way that may take it out of a filter. */
  recordDeparture(entity: number): void {
    this.#watcher?.noticeDeparture(entity);
    this.record(entity >> 5);
  }

  /** An entity has been removed, and its id is free. */
  recordRemoval(entity: number): void {
    if (this.#watcher?.noticeDeparture(entity) || this.#isNested) this.#stampRemoval(entity);
    const word = entity >> 5;
    if (word < this.firstOpenWord) this.firstOpenWord = word;
    this.record(word);
  }

  /** Whether an id ahead of the loop with this number has been removed since that started. It may be alive again. */
  isRemovedSince(loop: number, entity: number): boolean {
    return this.#removedIn !== undefined && this.#removedIn[entity] >= loop;
  }

  /** Anything may have changed. */
  recordAll(): void {
    this.version += this.#recent.length + 1;
    this.#unseenWord = -1;
    this.firstOpenWord = 0;
    this.#watcher?.noticeDeparture(ANY_ENTITY);
  }

  /** The version, for a reader that will compare it with later ones. */
  observe(): number {
    this.#unseenWord = -1;
    return this.version;
  }

  /** Returns the loop's number. A loop around this one will hear no more, so it must check for itself. */
  startLoop(watcher: Watcher): number {
    this.#watcher?.noticeDeparture(ANY_ENTITY);
    this.#watcher = watcher;
    this.#isNested = this.#runningLoops++ > 0;
    return ++this.#loopCount;
  }

  /** Call once for each `startLoop`. A loop that is abandoned only makes removals a little slower. */
  endLoop(): void {
    this.#runningLoops--;
  }

  /** The word whose change ended a version, which must be fewer back than the index has words. */
  wordAt(version: number): number {
    return this.#recent[version % this.#recent.length];
  }

  #stampRemoval(entity: number): void {
    this.#removedIn ??= new Float64Array(this.#recent.length << 5);
    this.#removedIn[entity] = this.#loopCount;
  }

  #append(word: number): void {
    this.#recent[this.version % this.#recent.length] = word;
    this.version++;
    this.#unseenWord = word;
  }
}
