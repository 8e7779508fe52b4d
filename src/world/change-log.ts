const REMEMBERED_CHANGES = 64;

/**
 * Counts changes to which entities exist and what components they have, and remembers the latest.
 * Filters catch up from it when they are read, so a change costs the same however many there are.
 */
export class ChangeLog {
  /** Rises with every change. */
  version = 0;
  /** The version at which each id was last handed out. */
  readonly createdAt: Float64Array;
  /** No id below 32 times this is free. */
  firstOpenWord = 0;
  readonly #recent = new Int32Array(REMEMBERED_CHANGES);

  constructor(capacity: number) {
    this.createdAt = new Float64Array(capacity);
  }

  record(entity: number): void {
    this.#recent[this.version & (REMEMBERED_CHANGES - 1)] = entity;
    this.version++;
  }

  /** Anything may have changed. */
  recordAll(): void {
    this.version += REMEMBERED_CHANGES + 1;
    this.firstOpenWord = 0;
  }

  /** Whether `entityAt` knows every change from `version` on. */
  remembers(version: number): boolean {
    return this.version - version <= REMEMBERED_CHANGES;
  }

  /** The entity whose change ended this version. */
  entityAt(version: number): number {
    return this.#recent[version & (REMEMBERED_CHANGES - 1)];
  }
}
