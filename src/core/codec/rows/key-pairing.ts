/** How far ahead a key is looked for, before it is left to a search through all. */
const LOOKAHEAD = 8;

/** Pairs the keys of a list with those that it had. Only senders need this. */
export class KeyPairing {
  /** For each key, its index among the old ones, or -1. No index appears twice. It holds until the next call. */
  sources = new Int32Array(0);
  readonly #newcomers: number[] = [];
  readonly #passed: number[] = [];

  /** Returns whether the keys are the old ones, in their old order. */
  pair(keys: readonly unknown[], oldKeys: readonly unknown[]): boolean {
    if (this.sources.length < keys.length) this.sources = new Int32Array(2 * keys.length);
    const { sources } = this;
    const newcomers = this.#newcomers;
    const passed = this.#passed;
    let newcomerCount = 0;
    let passedCount = 0;
    let next = 0;
    for (let index = 0; index < keys.length; index++) {
      const key = keys[index];
      const end = Math.min(next + LOOKAHEAD, oldKeys.length);
      let at = next;
      while (at < end && oldKeys[at] !== key) at++;
      if (at < end) {
        while (next < at) passed[passedCount++] = next++;
        sources[index] = next++;
      } else {
        sources[index] = -1;
        newcomers[newcomerCount++] = index;
      }
    }
    while (next < oldKeys.length) passed[passedCount++] = next++;
    if (newcomerCount > 0 && passedCount > 0) this.#pairMoved(keys, oldKeys, newcomerCount, passedCount);
    return newcomerCount + passedCount === 0;
  }

  #pairMoved(
    keys: readonly unknown[],
    oldKeys: readonly unknown[],
    newcomerCount: number,
    passedCount: number,
  ): void {
    const newcomers = this.#newcomers;
    const passed = this.#passed;
    if (Math.min(newcomerCount, passedCount) <= LOOKAHEAD) {
      for (let each = 0; each < newcomerCount; each++) {
        const key = keys[newcomers[each]];
        let at = 0;
        while (at < passedCount && (passed[at] < 0 || oldKeys[passed[at]] !== key)) at++;
        if (at === passedCount) continue;
        this.sources[newcomers[each]] = passed[at];
        passed[at] = -1;
      }
      return;
    }
    const indices = new Map<unknown, number>();
    for (let at = 0; at < passedCount; at++) indices.set(oldKeys[passed[at]], passed[at]);
    for (let each = 0; each < newcomerCount; each++) {
      const key = keys[newcomers[each]];
      this.sources[newcomers[each]] = indices.get(key) ?? -1;
      indices.delete(key);
    }
  }
}
