import { deriveSeed } from "../../adapters/simulated/seed.ts";
import { KeyedRandom } from "../../core/math/keyed-random.ts";

/** Something that can happen, and how often beside the others. */
export type Weighted<Item> = readonly [weight: number, item: Item];

/** One stream of a seed's random choices. */
export class Draws {
  readonly #random: KeyedRandom;

  constructor(seed: number, purpose: string) {
    this.#random = new KeyedRandom(deriveSeed(seed, purpose));
  }

  readonly next = (): number => this.#random.next();

  readonly below = (limit: number): number => Math.floor(this.next() * limit);

  readonly pick = <Item>(items: readonly Item[]): Item => items[this.below(items.length)];

  /** A list to pick from. Each seed stresses some items and leaves out others, which reaches corners that an even mix never would. */
  swarm<Item>(all: readonly Weighted<Item>[]): Item[] {
    return all.flatMap(([weight, item]) => Array<Item>(weight * this.pick([0, 1, 1, 1, 3])).fill(item));
  }
}
