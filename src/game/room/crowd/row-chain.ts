import type { BitWriter } from "../../../core/codec/bit-writer.ts";
import { ByteArena } from "../../../core/codec/byte-arena.ts";
import { keyOfText } from "../../../core/codec/kinds.ts";
import { PatchWriter, type StringSlots } from "../../../core/codec/patch-writer.ts";
import { KeyPairing } from "../../../core/codec/rows/key-pairing.ts";
import { RowList } from "../../../core/codec/rows/shared-rows.ts";
import type { Shape } from "../../../core/codec/shape.ts";
import { countOf, type Item, isNode, TreeNode } from "../../../core/codec/tree.ts";
import { VALUE_BYTES } from "../../../core/codec/tree-capture.ts";
import { writeSnapshot } from "../../../core/codec/tree-chain.ts";
import type { Patch, Step } from "../../../core/codec/tree-diff.ts";
import { EDIT, KEEP, SEEK } from "../../../core/codec/tree-format.ts";
import { NO_CHANGE } from "../../../core/simulation/simulation.ts";
import type { Rule } from "../precision.ts";
import type { RowPool } from "./row-pool.ts";
import { Table } from "./table.ts";

/** What a reader holds of a `Table`. */
export interface SentTable {
  readonly kind: Shape | undefined;
  readonly keys: readonly unknown[];
  /** Where its rows start in the chain's list. */
  readonly first: number;
  /** In a table that may hold others: for each value, its place in the chain's list, or the table that it is. */
  readonly parts: readonly (number | SentTable)[] | undefined;
}

/** The steps of the values that do not stay as they are, each after its index. */
type Changes = (number | Step)[];

const NO_KEYS: readonly unknown[] = [];

/** What all the row chains of a feed work with, one at a time. */
export class RowKit {
  readonly arena = new ByteArena();
  readonly outerPairing = new KeyPairing();
  readonly pairing = new KeyPairing();

  constructor(
    readonly pool: RowPool,
    readonly writer: BitWriter,
    readonly rule: Rule | undefined,
  ) {}
}

/**
 * One viewer's chain of updates, in the format of a `TreeChain`, put together from the rows of a pool. Rows are paired
 * by their keys, so its bytes follow from the values of its own views. It must take part in every update of the pool.
 */
export class RowChain {
  /** As of the last update that it wrote. */
  sent: SentTable | undefined;
  readonly #kit: RowKit;
  readonly #slots: StringSlots = new Map();
  #list = new RowList();
  // What `plan` leaves for `write`.
  #nextList = new RowList();
  #next: SentTable | undefined;
  #patch: Patch | undefined;
  #needsSnapshot = false;

  constructor(kit: RowKit) {
    this.#kit = kit;
  }

  /** Adds a view's rows to the pool. Throws if it is not plain data. Until `write`, the chain is as it was. */
  plan(view: Table): void {
    this.#nextList.length = 0;
    this.#needsSnapshot = false;
    this.#next = this.#plan(view, this.sent, this.#kit.rule);
  }

  /** The size of the view that was planned, as `stateBytes` counts it. */
  get plannedBytes(): number {
    const { items } = this.#kit.pool.current;
    const { rows, length } = this.#nextList;
    let bytes = bytesOfTable(this.#next as SentTable);
    for (let index = 0; index < length; index++) {
      const item = items[rows[index]];
      bytes += isNode(item) ? item.bytes : typeof item === "string" ? item.length : 0;
    }
    return bytes;
  }

  /** The delta to what was planned, once the pool has encoded. If the view has a new table there is none, and only a snapshot will do. */
  write(mayOmit: boolean): Uint8Array | undefined {
    const { pool, writer } = this.#kit;
    const list = this.#nextList;
    const patch = this.#patch;
    this.#nextList = this.#list;
    this.#list = list;
    this.sent = this.#next;
    if (this.#needsSnapshot) return undefined;
    if (mayOmit && patch === undefined && pool.cells.areStill(list)) {
      pool.carry(list);
      return NO_CHANGE;
    }
    writer.clear();
    writer.bits(0, 1);
    const steps: Step[] = patch ? [{ op: EDIT, patch }] : [];
    new PatchWriter(writer, pool.cells.values, pool.quantizer, this.#slots).patch(patchOf(steps));
    pool.cells.splice(writer, list);
    return writer.take(this.#kit.arena);
  }

  /** The delta from nothing to the last that was written, which later deltas follow on from. */
  snapshot(): Uint8Array {
    const { pool, writer } = this.#kit;
    const root = nodeOf(undefined, [this.#nodeOf(this.sent as SentTable)]);
    this.#slots.clear();
    return writeSnapshot(writer, root, pool.cells.gather(this.#list), pool.quantizer);
  }

  /** Leaves the table's patch in `#patch`. */
  #plan(table: Table, sent: SentTable | undefined, rule: Rule | undefined): SentTable {
    const { kind, keys, holdsTables } = table;
    const isLike = sent !== undefined && sent.kind?.tag === kind?.tag && !sent.parts !== holdsTables;
    const old = isLike ? sent : undefined;
    this.#needsSnapshot ||= !isLike;
    const oldKeys = old?.keys ?? NO_KEYS;
    const pairing = holdsTables ? this.#kit.outerPairing : this.#kit.pairing;
    const isInPlace = pairing.pair(keys, oldKeys);
    const first = this.#nextList.length;
    const changes: Changes = [];
    let parts: SentTable["parts"];
    if (holdsTables) parts = this.#planParts(table, old?.parts ?? [], pairing.sources, rule, changes);
    else this.#planRows(table, old?.first ?? 0, pairing.sources, rule, changes);
    const isSame = isInPlace && changes.length === 0;
    this.#patch = isSame
      ? undefined
      : patchOf(stepsFor(pairing.sources, keys.length, oldKeys.length, changes));
    return { kind, keys, first, parts };
  }

  #planParts(
    { keys, values }: Table,
    oldParts: readonly (number | SentTable)[],
    sources: Int32Array,
    rule: Rule | undefined,
    changes: Changes,
  ): SentTable["parts"] {
    const list = this.#nextList;
    return values.map((value, index) => {
      const old = sources[index] < 0 ? undefined : oldParts[sources[index]];
      const inner = rule?.within(keys[index] as string);
      if (value instanceof Table) {
        const sent = this.#plan(value, typeof old === "object" ? old : undefined, inner);
        if (this.#patch) changes.push(index, { op: EDIT, patch: this.#patch });
        return sent;
      }
      list.reserve(1);
      if (typeof old === "number") this.#follow(this.#list.rows[old], value, index, changes);
      else {
        sources[index] = -1;
        changes.push(index, this.#kit.pool.enter(list, value, keys[index], true, inner));
      }
      return list.length - 1;
    });
  }

  #planRows(
    { kind, keys, values }: Table,
    oldFirst: number,
    sources: Int32Array,
    rule: Rule | undefined,
    changes: Changes,
  ): void {
    const list = this.#nextList;
    const oldRows = this.#list.rows;
    const { followers } = this.#kit.pool;
    const rows = list.reserve(values.length);
    const first = list.length;
    const namesIndex = kind === undefined && rule?.treatsAllAlike === false;
    // A row keeps its rule, so a thing that moves to an index with another is sent anew.
    for (let index = 0; namesIndex && index < values.length; index++)
      if (rule.forElement(index) !== rule.forElement(sources[index])) sources[index] = -1;
    for (let index = 0; index < values.length; index++) {
      const source = sources[index] < 0 ? -1 : oldRows[(oldFirst + sources[index]) | 0];
      // Most rows have been seen by another viewer already, as the very same object.
      if (source >= 0 && followers[2 * source] === values[index]) {
        rows[(first + index) | 0] = followers[2 * source + 1] as number;
        continue;
      }
      list.length = first + index;
      if (source >= 0) this.#follow(source, values[index], index, changes);
      else {
        const inner = namesIndex
          ? rule.forElement(index)
          : rule?.within(kind && String(kind.tag === "Map" ? keyOfText(keys[index] as string) : keys[index]));
        changes.push(
          index,
          this.#kit.pool.enter(list, values[index], keys[index], kind !== undefined, inner),
        );
      }
    }
    list.length = first + values.length;
  }

  #follow(source: number, value: unknown, index: number, changes: Changes): void {
    const { pool } = this.#kit;
    const list = this.#nextList;
    const row = pool.follow(source, value);
    list.rows[list.length++] = row;
    const step = pool.current.steps[row];
    if (step !== undefined) changes.push(index, step);
  }

  #nodeOf({ kind, keys, first, parts }: SentTable): TreeNode {
    const itemAt = (at: number): Item => this.#kit.pool.current.items[this.#list.rows[at]];
    const items = parts
      ? parts.map((part) => (typeof part === "number" ? itemAt(part) : this.#nodeOf(part)))
      : keys.map((_, index) => itemAt(first + index));
    return nodeOf(kind?.withKeys(keys as string[]), items);
  }
}

/** But for what is inside its rows. */
function bytesOfTable({ kind, keys, parts }: SentTable): number {
  let bytes = keys.length * VALUE_BYTES;
  if (kind) for (const key of keys) bytes += (key as string).length;
  for (const part of parts ?? []) if (typeof part === "object") bytes += bytesOfTable(part);
  return bytes;
}

function nodeOf(shape: Shape | undefined, items: readonly Item[]): TreeNode {
  return new TreeNode(
    shape,
    items,
    items.reduce<number>((count, item) => count + countOf(item), 0),
  );
}

/** The pool has moved the cells already, so these patches name none. */
function patchOf(steps: readonly Step[]): Patch {
  return { steps, oldCell: 0, count: 0 };
}

function stepsFor(sources: Int32Array, length: number, oldLength: number, changes: Changes): Step[] {
  const steps: Step[] = [];
  // The items from `keptFrom` up to the cursor are kept, and no step says so yet.
  let keptFrom = 0;
  let cursor = 0;
  let change = 0;
  for (let index = 0; index <= length; index++) {
    const source = index < length ? sources[index] : oldLength;
    const isChanged = change < changes.length && changes[change] === index;
    if (isChanged || source !== cursor) {
      if (cursor > keptFrom) steps.push({ op: KEEP, length: cursor - keptFrom, oldCell: 0, count: 0 });
      if (source >= 0 && source !== cursor) steps.push({ op: SEEK, distance: source - cursor });
      if (isChanged) steps.push(changes[change + 1] as Step);
      if (isChanged) change += 2;
      keptFrom = source < 0 ? cursor : source + Number(isChanged);
    }
    if (source >= 0) cursor = source + 1;
  }
  return steps;
}
