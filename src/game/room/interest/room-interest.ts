import { setField } from "../../../core/codec/plain.ts";
import type { Shape } from "../../../core/codec/shape.ts";
import { isNode, type TreeNode } from "../../../core/codec/tree.ts";
import { TickworkError } from "../../../core/errors.ts";
import { suggestName } from "../../../core/simulation/nearest-name.ts";
import { Table } from "../crowd/table.ts";
import type { RoomState } from "../room-state.ts";
import { Collection } from "./collection.ts";
import type { InterestRules } from "./interest-rules.ts";
import { describeMisplaced, readPlace } from "./place.ts";

type Fields = Readonly<Record<string, unknown>>;

/** For each collection, the indices of the things that one viewer has in sight. */
type Seen = readonly (readonly number[])[];

interface Sight {
  readonly seen: Seen;
  readonly strip: number;
  readonly x: number;
}

const NOWHERE: Sight = { seen: [], strip: 0, x: 0 };

/** Applies a room's `interest`. */
export class RoomInterest {
  readonly #collections: readonly Collection[];
  readonly #rules: InterestRules;
  readonly #center = new Float64Array(2);
  #shape: Shape | undefined;
  #shown: Fields = {};
  #sights = new Map<string, Sight>();
  #oldSights = new Map<string, Sight>();
  /** Set while the state lacks one of the collections. */
  #missing: TickworkError | undefined;

  constructor(rules: InterestRules) {
    this.#rules = rules;
    this.#collections = rules.of.map((name) => new Collection(name, rules));
  }

  /** About a thing that is sent to nobody for want of a position, if there is one. */
  get fault(): TickworkError | undefined {
    return this.#missing ? undefined : this.#collections.find(({ fault }) => fault)?.fault;
  }

  /** Begins an update. */
  refresh(state: RoomState): void {
    this.#oldSights = this.#sights;
    const [node] = state.root.items;
    this.#shape = isNode(node) && !node.shape?.isBuiltIn ? node.shape : undefined;
    const names = this.#shape?.keys ?? [];
    const fields = state.value as Fields;
    this.#missing = undefined;
    for (const collection of this.#collections) {
      const { name } = collection;
      const at = names.indexOf(name);
      if (at >= 0 && Collection.accepts(fields[name]))
        collection.refresh(fields[name], (node as TreeNode).items[at] as TreeNode);
      else this.#missing ??= missing(name, names);
    }
  }

  /** The viewers in strips across the map, by where they last were. Neighbours see the same things, which are then in the cache. */
  inOrderOfPlace(viewers: readonly string[]): string[] {
    const placed = viewers.map((viewer) => ({ viewer, sight: this.#oldSights.get(viewer) ?? NOWHERE }));
    placed.sort((a, b) => a.sight.strip - b.sight.strip || a.sight.x - b.sight.x || 0);
    return placed.map(({ viewer }) => viewer);
  }

  /** Takes the state as game code may see it: the objects themselves, or a copy. No viewer has looked at it yet. */
  show(shown: unknown): void {
    this.#shown = shown as Fields;
    this.#sights = new Map();
    if (this.#missing) return;
    for (const collection of this.#collections) collection.show(this.#shown[collection.name]);
  }

  /** The state with only the things that a viewer has in sight. Throws what `center` throws. */
  stateFor(viewer: string): unknown {
    const sight = this.#sightOf(viewer);
    const narrowed = { ...this.#shown };
    for (const [at, collection] of this.#collections.entries())
      setField(narrowed, collection.name, collection.pick(sight[at]));
    const prototype = this.#shape?.prototype;
    return prototype ? Object.setPrototypeOf(narrowed, prototype) : narrowed;
  }

  /** The same as a table, which spares building it. */
  tableFor(viewer: string): Table {
    const sight = this.#sightOf(viewer);
    const shape = this.#shape as Shape;
    const values = shape.keys.map((key) => {
      const at = this.#rules.of.indexOf(key);
      return at < 0 ? this.#shown[key] : this.#collections[at].tableOf(sight[at]);
    });
    return new Table(shape, shape.keys, values, true);
  }

  #sightOf(viewer: string): Seen {
    // A misspelt name must not leave the real collection unfiltered.
    if (this.#missing) throw this.#missing;
    const { axes, center, radius } = this.#rules;
    const eye = center(this.#shown, viewer) ?? null;
    const place = this.#center;
    if (!readPlace(eye, axes, place, 0)) {
      // Otherwise a later rejection would end the process.
      if (eye instanceof Promise) eye.catch(() => {});
      throw new TickworkError(
        "bad-view",
        `What \`interest.center\` returned ${describeMisplaced(eye, axes)}. ` +
          "Return a thing with the fields of `interest.position`, or undefined for a player who is nowhere.",
      );
    }
    const { seen } = this.#oldSights.get(viewer) ?? NOWHERE;
    const sight = this.#collections.map((collection, at) =>
      collection.inSightOf(place[0], place[1], seen[at] ?? []),
    );
    this.#sights.set(viewer, {
      seen: sight,
      strip: Math.floor(place[1] / radius / 2) || 0,
      x: place[0] || 0,
    });
    return sight;
  }
}

function missing(name: string, names: readonly string[]): TickworkError {
  const fault = names.includes(name)
    ? "which is not an array, a record or a Map."
    : `which is no key of the state. ${suggestName(name, names)} If \`tick\` adds it later, have \`init\` make it empty.`;
  return new TickworkError("bad-view", `\`interest.of\` names \`${name}\`, ${fault}`);
}
