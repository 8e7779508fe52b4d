import { bringToRest } from "../../../core/codec/column-rest.ts";
import { lowestBit } from "../../../core/math/id-sets.ts";
import type { Memory } from "../memory/memory.ts";
import type { FeedColumn } from "./feed-column.ts";
import type { FeedPart } from "./feed-format.ts";
import { FeedTable } from "./feed-table.ts";
import { nextDifference } from "./next-difference.ts";
import type { ReplicaEntities } from "./replica-entities.ts";

/**
 * The entities of one part of a world, and its components' tables. Each of those has the rows that the
 * masks sent so far give it, so both ends work them out alike, and at a cost that follows the changes.
 */
export class EntityTables {
  /** The generations, and then the masks. */
  readonly table: FeedTable;
  /** By component id. Tags have none. */
  readonly components = new Map<number, FeedTable>();
  readonly #masks: readonly FeedColumn[];
  /** The bits of the part's components, in each word of a mask. */
  readonly #ownBits: number[];
  /** The rows that are to enter or leave each component's table. */
  readonly #flips = new Map<FeedTable, number[]>();

  constructor(memory: Memory, { componentIds, steps }: FeedPart) {
    const { generations, masks, components } = memory.layout;
    this.table = new FeedTable(memory, [generations, ...masks], steps);
    this.#masks = this.table.feedColumns.slice(1);
    this.#ownBits = masks.map(() => 0);
    for (const id of componentIds) {
      const { columns } = components[id];
      this.#ownBits[id >> 5] |= 1 << id;
      if (columns.length > 0) this.components.set(id, new FeedTable(memory, columns, steps));
    }
    if (componentIds.length < components.length)
      for (const [word, index] of this.#masks.entries()) index.sentBits = this.#ownBits[word];
  }

  /** Takes entities in or out, as `FeedTable.flip` does. `followMasks` must end the update. */
  flip(flips: readonly number[], rows?: readonly number[], replica?: ReplicaEntities): void {
    replica?.reach(flips.at(-1) ?? 0);
    const onLeave = (row: number, at: number): void => {
      for (let word = 0; word < this.#masks.length; word++)
        this.#noteFlips(row, word, this.#masks[word].baseline.last[at], replica);
      replica?.release(row);
    };
    this.table.flip(flips, rows, onLeave);
  }

  /** Acts on the generations and masks that have just been written or read. They jump, and then stay. */
  followMasks(replica?: ReplicaEntities): void {
    const { rows, feedColumns } = this.table;
    const reused: number[] = [];
    for (let index = 0; index < feedColumns.length; index++) {
      const { baseline } = feedColumns[index];
      const { last, before, count } = baseline;
      for (let at = 0; ; at++) {
        at = nextDifference(last, before, at, count);
        if (at === count) break;
        if (index > 0) this.#noteFlips(rows[at], index - 1, last[at] ^ before[at], replica);
        else replica?.setGeneration(rows[at], last[at]);
        if (index === 0 && before[at] !== 0) reused.push(at);
        bringToRest(baseline, at, at + 1);
      }
    }
    this.table.settle();
    for (const [table, flips] of this.#flips) {
      flips.sort((a, b) => a - b);
      table.flip(flips, rows);
    }
    this.#flips.clear();
    for (const at of reused) this.#renew(at);
  }

  /** Notes that an entity has gained or lost each component in one word of a mask. */
  #noteFlips(row: number, word: number, changed: number, replica: ReplicaEntities | undefined): void {
    for (let bits = changed & this.#ownBits[word]; bits !== 0; bits &= bits - 1) {
      const id = (word << 5) + lowestBit(bits);
      replica?.flipComponent(row, id);
      const table = this.components.get(id);
      if (table === undefined) continue;
      const flips = this.#flips.get(table);
      if (flips === undefined) this.#flips.set(table, [row]);
      else flips.push(row);
    }
  }

  #renew(at: number): void {
    for (let word = 0; word < this.#masks.length; word++) {
      for (let bits = this.#masks[word].baseline.last[at] & this.#ownBits[word]; bits !== 0; bits &= bits - 1)
        this.components.get((word << 5) + lowestBit(bits))?.renew(this.table.rows[at]);
    }
  }
}
