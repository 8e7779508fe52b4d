/** How long a place is kept for a player who is on its way. */
const KEPT_MS = 20_000;

export type KeptPlace = readonly [id: string, untilMs: number];

/** The places that a room keeps for players who were matched into it, or are coming from another room. */
export class KeptPlaces {
  #all: readonly KeptPlace[] = [];
  #isChanged = false;

  keep(ids: readonly string[], nowMs: number): void {
    const others = this.inForce(nowMs).filter(([id]) => !ids.includes(id));
    this.#all = [...others, ...ids.map((id): KeptPlace => [id, nowMs + KEPT_MS])];
    this.#isChanged = true;
  }

  free(id: string): void {
    this.#all = this.#all.filter(([other]) => other !== id);
    this.#isChanged = true;
  }

  inForce(nowMs: number): readonly KeptPlace[] {
    if (this.#all.length > 0) this.#all = this.#all.filter(([, untilMs]) => nowMs < untilMs);
    return this.#all;
  }

  /** All of them, if any has changed. */
  takeChanges(): readonly KeptPlace[] | undefined {
    const isChanged = this.#isChanged;
    this.#isChanged = false;
    return isChanged ? this.#all : undefined;
  }

  restore(places: readonly KeptPlace[]): void {
    this.#all = places;
  }
}
