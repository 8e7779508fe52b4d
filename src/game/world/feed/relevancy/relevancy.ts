import { resized } from "../../../../core/codec/column.ts";
import { TickworkError } from "../../../../core/errors.ts";
import { listBits, lowestBit } from "../../../../core/math/id-sets.ts";
import { InterestGrid } from "../../../interest/interest-grid.ts";
import { kindOf, readCell } from "../../memory/cells.ts";
import type { Column } from "../../memory/layout.ts";
import type { Memory } from "../../memory/memory.ts";
import type { StructSchema } from "../../schema/schema.ts";
import { PlayerSlots } from "../../state/player-slots.ts";
import type { CoreClasses, WorldState } from "../../state/world-state.ts";
import type { PartView } from "../feed-format.ts";
import { NO_ROWS, ONLY_ROW } from "../row-lists.ts";
import { Attachments } from "./attachments.ts";
import { ReadOnlyCopy } from "./read-only-copy.ts";
import { type RelevancyRules, SPECTATOR_SLOT } from "./relevancy-rules.ts";

/** What one viewer may see of the parts that differ between viewers. See `splitParts`. */
export interface RelevantSet {
  /** The entities whose public components it is sent. */
  readonly scene: readonly number[];
  readonly own: PartView;
}

/** What all viewers may see at one moment. */
export interface RelevancyResult {
  readonly relevantSets: ReadonlyMap<string, RelevantSet>;
  /** What game code threw, for the viewers that have no relevant set. */
  readonly faults: ReadonlyMap<string, unknown>;
  /** Every viewer's scene, in a world where they never differ. */
  readonly sharedScene: readonly number[] | undefined;
}

/** Applies a world's `visibility`, `interest` and `visible`. An entity with nothing to show is not seen at all. */
export class Relevancy {
  readonly #state: WorldState<unknown>;
  readonly #memory: Memory;
  readonly #rules: RelevancyRules;
  readonly #slots: PlayerSlots;
  readonly #grid: InterestGrid | undefined;
  readonly #copy: ReadOnlyCopy | undefined;
  readonly #attachments: Attachments | undefined;
  #version = -1;
  // As of `#version`, a bit for each entity: with a public component; with one marked `owner`; with an owner's field.
  #public: Int32Array = new Int32Array(0);
  #private: Int32Array = new Int32Array(0);
  #ownable: Int32Array = new Int32Array(0);
  // Those of `#public` that have a position, and the rest.
  #placed: Int32Array = new Int32Array(0);
  #unplaced: Int32Array = new Int32Array(0);
  #allPublic = NO_ROWS;
  #found = new Int32Array(0);
  /** The x and y of each entity, or NaN. */
  #places = new Float64Array(0);
  /** Under `interest`, as of the last update: what each viewer could see, and each entity's generation. */
  #lastSets: ReadonlyMap<string, RelevantSet> = new Map();
  #generations = new Float64Array(0);
  /** The ids that have gone to another entity since. */
  readonly #reused = new Set<number>();
  /** Where lists are built, so that each is made once and at its size. */
  readonly #spareIds: number[] = [];
  /** By slot. */
  #owned: number[][] = [];

  constructor(state: WorldState<unknown>, rules: RelevancyRules, classes: CoreClasses) {
    this.#state = state;
    this.#memory = state.memory;
    this.#rules = rules;
    this.#slots = new PlayerSlots(state.memory);
    this.#grid = rules.interest && new InterestGrid(rules.interest.radius);
    this.#copy = rules.visible || rules.center ? new ReadOnlyCopy(state.memory, classes) : undefined;
    const { simulationType } = state.memory.layout.shape.schema;
    this.#attachments =
      simulationType && (rules.interest || rules.visible) ? new Attachments(state.memory) : undefined;
  }

  evaluate(viewers: readonly string[]): RelevancyResult {
    const { interest, visible } = this.#rules;
    const memory = this.#memory;
    if (this.#version !== this.#state.changes.version || this.#public.length !== memory.extent >> 5)
      this.#classify();
    this.#findOwners();
    if (interest) this.#locate(memory.view(interest.x), memory.view(interest.y));
    const relevantSet = (viewer: string, core?: unknown): RelevantSet =>
      this.#relevantSet(
        this.#slots.slotOf(viewer) ?? SPECTATOR_SLOT,
        core,
        this.#lastSets.get(viewer)?.scene ?? NO_ROWS,
      );
    const { answers, faults } = this.#copy?.ask(viewers, relevantSet) ?? {
      answers: new Map(viewers.map((viewer) => [viewer, relevantSet(viewer)])),
      faults: new Map(),
    };
    if (interest) this.#lastSets = answers;
    return { relevantSets: answers, faults, sharedScene: interest || visible ? undefined : this.#allPublic };
  }

  #locate(xs: ArrayLike<number>, ys: ArrayLike<number>): void {
    const placed = this.#placed;
    const count = placed.length << 5;
    // They never shrink, since a viewer may have seen any id that there has been.
    if (this.#generations.length < count) {
      this.#generations = resized(this.#generations, count);
      this.#places = new Float64Array(2 * this.#generations.length);
    }
    const places = this.#places.fill(Number.NaN);
    const known = this.#generations;
    const generations = this.#memory.view(this.#memory.layout.generations);
    this.#reused.clear();
    for (let word = 0; word < placed.length; word++) {
      for (let bits = placed[word]; bits !== 0; bits &= bits - 1) {
        const entity = (word << 5) + lowestBit(bits);
        places[2 * entity] = xs[entity];
        places[2 * entity + 1] = ys[entity];
        if (known[entity] !== generations[entity]) this.#reused.add(entity);
        known[entity] = generations[entity];
      }
    }
    this.#grid?.fill(places, count);
  }

  #classify(): void {
    const { interest, entityOwners } = this.#rules;
    const { components } = this.#memory.layout;
    const marked = (visibility?: StructSchema["visibility"]): number[] =>
      [...components.keys()].filter((id) => components[id].schema.visibility === visibility);
    this.#version = this.#state.changes.observe();
    this.#public = this.#withAny(marked());
    this.#private = this.#withAny(marked("owner"));
    this.#ownable = this.#withAny(entityOwners.map(({ componentId }) => componentId));
    if (interest === undefined) {
      this.#allPublic = this.#listOf(this.#public);
      return;
    }
    this.#placed = this.#withAny([interest.x.componentId]).map((bits, word) => bits & this.#public[word]);
    this.#unplaced = this.#public.map((bits, word) => bits & ~this.#placed[word]);
    if (this.#found.length !== this.#public.length) this.#found = new Int32Array(this.#public.length);
  }

  /** A bit for each entity that has any of some components. */
  #withAny(componentIds: readonly number[]): Int32Array {
    const { index, extent, layout } = this.#memory;
    const bits = new Int32Array(extent >> 5);
    for (const id of componentIds)
      for (let word = 0; word < bits.length; word++) bits[word] |= index[word * layout.indexStride + id];
    return bits;
  }

  #findOwners(): void {
    const memory = this.#memory;
    const fields = this.#rules.entityOwners;
    const kinds = fields.map(({ field }) => kindOf(field.type));
    const owned: number[][] = [];
    const ownable = this.#ownable;
    for (let word = 0; word < ownable.length; word++) {
      for (let bits = ownable[word]; bits !== 0; bits &= bits - 1) {
        const entity = (word << 5) + lowestBit(bits);
        let at = 0;
        while (!memory.has(entity, fields[at].componentId)) at++;
        const slot = readCell(memory.data, kinds[at], fields[at].byteOffset + entity * fields[at].rowBytes);
        if (slot < 0 || slot >= memory.layout.shape.maxPlayers) continue;
        owned[slot] ??= [];
        owned[slot].push(entity);
      }
    }
    this.#owned = owned;
  }

  #relevantSet(slot: number, core: unknown, seen: readonly number[]): RelevantSet {
    const { visible, singletonOwners } = this.#rules;
    const isPlayer = slot !== SPECTATOR_SLOT;
    const owned = (isPlayer && this.#owned[slot]) || NO_ROWS;
    let scene = this.#grid === undefined ? this.#allPublic : this.#near(slot, owned, core, seen);
    let own = owned.filter((entity) => hasBit(this.#private, entity));
    if (visible !== undefined) {
      scene = keepVisible(scene, visible, core, slot);
      own = keepVisible(own, visible, core, slot);
    }
    const singletons = singletonOwners.map((field) =>
      isPlayer && this.#read(field, 0) === slot ? ONLY_ROW : NO_ROWS,
    );
    return {
      scene: this.#attachments?.dropLoose(scene) ?? scene,
      own: [own, isPlayer ? [slot] : NO_ROWS, ...singletons],
    };
  }

  /** The public entities that are in a player's interest. Its own always are. */
  #near(slot: number, owned: readonly number[], core: unknown, lastScene: readonly number[]): number[] {
    const reused = this.#reused;
    const seen = reused.size === 0 ? lastScene : lastScene.filter((entity) => !reused.has(entity));
    const { center } = this.#rules;
    const found = this.#found;
    found.set(this.#unplaced);
    for (const entity of owned) {
      found[entity >> 5] |= this.#public[entity >> 5] & (1 << entity);
      if (center === undefined) this.#markAround(entity, seen);
    }
    if (center !== undefined) this.#markAround(center(core, slot), seen);
    return this.#listOf(found);
  }

  #markAround(center: unknown, seen: readonly number[]): void {
    const { x, y } = this.#rules.interest as NonNullable<RelevancyRules["interest"]>;
    if (typeof center === "number") {
      if (this.#memory.has(center, x.componentId))
        this.#grid?.mark(this.#read(x, center), this.#read(y, center), seen, this.#found);
    } else if (center !== undefined && center !== null) {
      const { x: pointX, y: pointY } = center as Record<string, unknown>;
      if (typeof pointX !== "number" || typeof pointY !== "number")
        throw badAnswer("`interest.center` must return an entity, a point `{ x, y }`, or `undefined`.");
      this.#grid?.mark(pointX, pointY, seen, this.#found);
    }
  }

  #listOf(bits: Int32Array): number[] {
    return this.#spareIds.slice(0, listBits(bits, 0, bits.length - 1, this.#spareIds, 0));
  }

  #read({ field, byteOffset, rowBytes }: Column, row: number): number {
    return readCell(this.#memory.data, kindOf(field.type), byteOffset + row * rowBytes);
  }
}

function keepVisible(
  entities: readonly number[],
  visible: NonNullable<RelevancyRules["visible"]>,
  core: unknown,
  slot: number,
): number[] {
  const kept: number[] = [];
  for (let at = 0; at < entities.length; at++) {
    const answer = visible(core, slot, entities[at]);
    if (!answer) continue;
    // A promise, say, must not pass for a yes.
    if (answer !== true && typeof answer !== "number")
      throw badAnswer("`visible` must return true or false.");
    kept.push(entities[at]);
  }
  return kept;
}

function badAnswer(message: string): TickworkError {
  return new TickworkError("bad-view", message);
}

function hasBit(words: Int32Array, entity: number): boolean {
  return (words[entity >> 5] & (1 << entity)) !== 0;
}
