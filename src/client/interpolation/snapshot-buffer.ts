import { TickworkError } from "../../core/errors.ts";
import { changeOf } from "./angle.ts";
import type { Correction } from "./correction.ts";
import type { Reader, TrackOptions } from "./track.ts";

/** How many times the top speed makes a teleport. */
const TELEPORT_RATIO = 8;

export type Output = Record<string, unknown>;

/** One entity, for as long as it lives. */
interface Row {
  readonly key: string | number;
  readonly output: Output;
  /** The last snapshot that holds it, by serial number, and its place there. */
  serial: number;
  index: number;
  /** Over its last step; negative before its first. */
  speed: number;
  /** For a `Correction`. */
  readonly record: number[];
}

interface Snapshot<Entity> {
  readonly tick: number;
  readonly rows: Row[];
  readonly entities: Entity[];
  /** For each row and field: the number, then its change by the next snapshot. */
  readonly numbers: Float64Array;
}

/** The recent past of one track on one timeline: numbers are copied out of each state, then blended. */
export class SnapshotBuffer<State, Entity> {
  readonly #options: TrackOptions<State, Entity>;
  readonly #names: string[];
  readonly #readers: Reader<State, Entity>[];
  /** Fields lie in this order: values, angles, discrete. */
  readonly #valuesEnd: number;
  readonly #anglesEnd: number;
  readonly #rows = new Map<string | number, Row>();
  readonly #snapshots: Snapshot<Entity>[] = [];
  #spare: Float64Array | undefined;
  #serial = 0;
  #topSpeed = 0;
  #shown: Snapshot<Entity> | undefined;
  #outputs: Output[] = [];

  constructor(options: TrackOptions<State, Entity>) {
    const groups = [options.values, options.angles, options.discrete].map((group) =>
      Object.entries(group ?? {}),
    );
    this.#options = options;
    this.#names = groups.flat().map(([name]) => name);
    this.#readers = groups.flat().map(([, reader]) => reader);
    this.#valuesEnd = groups[0].length;
    this.#anglesEnd = groups[0].length + groups[1].length;
    const clash = ["key", "entity", ...this.#names].find((name, at, all) => all.indexOf(name) < at);
    if (clash) throw new TickworkError("bad-track", `A track has two fields named "${clash}". Rename one.`);
  }

  /** Whether the newest capture holds this key. */
  has(key: unknown): boolean {
    return this.#rows.has(key as string);
  }

  /** Forgets the past, so that nothing slides from it. */
  clear(): void {
    this.#snapshots.length = 0;
    this.#rows.clear();
  }

  /** Takes in the entities of a tick no earlier than the last, and lets go of what is before `earliestTick`. */
  capture(
    state: State,
    entities: Entity[],
    tick: number,
    earliestTick: number,
    correction?: Correction,
  ): void {
    const snapshots = this.#snapshots;
    while (snapshots.length > 1 && snapshots[1].tick <= earliestTick)
      this.#spare = snapshots.shift()?.numbers;
    const size = entities.length * this.#readers.length * 2;
    const numbers = this.#spare && this.#spare.length >= size ? this.#spare : new Float64Array(size);
    this.#spare = undefined;
    const next: Snapshot<Entity> = { tick, rows: [], entities, numbers };
    const last = snapshots.at(-1);
    try {
      this.#read(state, next);
      this.#link(state, last, next, correction);
    } catch (error) {
      this.clear();
      throw error;
    }
    if (last?.tick === tick) snapshots.pop();
    snapshots.push(next);
  }

  /** The last capture was still the state at `tick`, so nothing starts to slide before then. */
  hold(tick: number): void {
    const last = this.#snapshots.at(-1);
    if (!last || tick <= last.tick) return;
    this.#snapshots.push({ ...last, tick, numbers: last.numbers.slice() });
    for (const row of last.rows) row.speed = 0;
  }

  /** The entities at a fractional tick. The array is the same one for as long as its members are. */
  sample(tick: number): Output[] {
    const snapshots = this.#snapshots;
    let at = 0;
    while (at + 1 < snapshots.length && snapshots[at + 1].tick <= tick) at++;
    const from = snapshots[at];
    if (from !== this.#shown) this.#show(from);
    const outputs = this.#outputs;
    if (!from) return outputs;
    const to = snapshots[at + 1];
    const share = to ? Math.max(0, tick - from.tick) / (to.tick - from.tick) : 0;
    const { numbers } = from;
    const stride = this.#names.length * 2;
    this.#names.forEach((name, field) => {
      for (let index = 0, cell = field * 2; index < outputs.length; index++, cell += stride) {
        outputs[index][name] = numbers[cell] + numbers[cell + 1] * share;
      }
    });
    return outputs;
  }

  #show(snapshot: Snapshot<Entity> | undefined): void {
    const rows = snapshot?.rows ?? [];
    let same = rows.length === this.#outputs.length;
    for (let index = 0; index < rows.length; index++) {
      rows[index].output.entity = snapshot?.entities[index];
      same &&= rows[index].output === this.#outputs[index];
    }
    if (!same) this.#outputs = rows.map((row) => row.output);
    this.#shown = snapshot;
  }

  #read(state: State, { entities, numbers }: Snapshot<Entity>): void {
    const stride = this.#readers.length * 2;
    this.#readers.forEach((reader, field) => {
      for (let index = 0, cell = field * 2; index < entities.length; index++, cell += stride) {
        numbers[cell] = reader(entities[index], state);
        numbers[cell + 1] = 0;
      }
    });
  }

  /** Finds each entity's row, and ties it to where it was in the last snapshot. */
  #link(
    state: State,
    last: Snapshot<Entity> | undefined,
    next: Snapshot<Entity>,
    correction?: Correction,
  ): void {
    const serial = ++this.#serial;
    const stride = this.#names.length * 2;
    let expected = 0;
    for (let index = 0; index < next.entities.length; index++) {
      const key = this.#options.key(next.entities[index], state);
      // Order mostly holds from tick to tick, which saves the look-up.
      let row = last?.rows[expected];
      if (!row || row.key !== key) row = this.#rows.get(key);
      if (row?.serial === serial) {
        throw new TickworkError(
          "bad-track",
          `Two entities in a track have the key ${key}. Give each its own.`,
        );
      }
      let follows = false;
      if (row && last) {
        expected = row.index + 1;
        follows = this.#follow(row, last, next, index * stride, correction);
      } else {
        row = { key, output: { key, entity: undefined }, serial, index, speed: -1, record: [] };
        this.#rows.set(key, row);
      }
      if (!follows) correction?.reset(row.record, next.numbers, index * stride, this.#anglesEnd);
      row.serial = serial;
      row.index = index;
      next.rows.push(row);
    }
    if (!last || this.#rows.size === next.rows.length) return;
    for (const row of last.rows) if (row.serial !== serial) this.#rows.delete(row.key);
  }

  /** Writes an entity's steps from `last` to `next`, unless it teleported: then it returns false. */
  #follow(
    row: Row,
    last: Snapshot<Entity>,
    next: Snapshot<Entity>,
    cell: number,
    correction?: Correction,
  ): boolean {
    const [from, to] = [last.numbers, next.numbers];
    const lastCell = row.index * this.#names.length * 2;
    const ticks = next.tick - last.tick;
    let squared = 0;
    for (let field = 0; field < this.#valuesEnd; field++) {
      const before = correction ? correction.exact(row.record, field) : from[lastCell + field * 2];
      squared += (to[cell + field * 2] - before) ** 2;
    }
    if (this.#isTeleport(row, Math.sqrt(squared), ticks, correction)) return false;
    for (let field = 0; field < this.#anglesEnd; field++) {
      const isAngle = field >= this.#valuesEnd;
      const here = cell + field * 2;
      const there = lastCell + field * 2;
      if (correction) to[here] += correction.absorb(row.record, field, to[here], isAngle, ticks);
      from[there + 1] = changeOf(from[there], to[here], isAngle) || 0;
    }
    return true;
  }

  #isTeleport(row: Row, distance: number, ticks: number, correction?: Correction): boolean {
    if (!Number.isFinite(distance)) return true;
    const { teleportDistance } = this.#options;
    if (teleportDistance !== undefined) return distance > teleportDistance;
    const speed = distance / Math.max(ticks, 1);
    const earlier = row.speed;
    // A speed counts once it has been kept up for two steps, which no teleport is.
    if (ticks > 0) {
      this.#topSpeed = Math.max(this.#topSpeed, Math.min(speed, earlier));
      row.speed = speed;
    }
    return speed > this.#topSpeed * (TELEPORT_RATIO + (correction?.extraTicks ?? 0));
  }
}
