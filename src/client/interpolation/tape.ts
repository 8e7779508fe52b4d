import { SnapshotBuffer } from "./snapshot-buffer.ts";
import type { Reader, TrackOptions } from "./track.ts";

/** A track's entities in one update. It never changes. */
interface Sample<Entity> {
  readonly tick: number;
  /** The sample before it held through this tick. */
  readonly heldTick: number;
  readonly entities: Entity[];
  readonly keys: (string | number)[];
  /** For each field, its number in each entity. */
  readonly numbers: Float64Array;
}

/** A sample as a state that a track can read. */
interface Indexed<Entity> extends Sample<Entity> {
  readonly places: Map<Entity, number>;
}

/** The last seconds of one track. It copies the numbers out, since a world changes in place. */
export class Tape<State, Entity> {
  readonly #options: TrackOptions<State, Entity>;
  readonly #readers: Reader<State, Entity>[];
  readonly #samples: Sample<Entity>[] = [];

  constructor(options: TrackOptions<State, Entity>) {
    const { values, angles, discrete } = options;
    this.#options = options;
    this.#readers = [values, angles, discrete].flatMap((group) => Object.values(group ?? {}));
  }

  clear(): void {
    this.#samples.length = 0;
  }

  /** Takes in a tick later than the last, and lets go of what is before `earliestTick`. */
  record(state: State, tick: number, heldTick: number, earliestTick: number): void {
    const samples = this.#samples;
    while (samples.length > 1 && samples[1].tick <= earliestTick) samples.shift();
    const entities = [...this.#options.entities(state)];
    const numbers = new Float64Array(entities.length * this.#readers.length);
    let cell = 0;
    for (const read of this.#readers) for (const entity of entities) numbers[cell++] = read(entity, state);
    const keys = entities.map((entity) => this.#options.key(entity, state));
    samples.push({ tick, heldTick, entities, keys, numbers });
  }

  /** All that it holds now, ready to be drawn. Later recording does not disturb it. */
  copy(): Pick<SnapshotBuffer<never, Entity>, "sample"> {
    const { values, angles, discrete, teleportDistance } = this.#options;
    let fields = 0;
    const recorded = (group: object = {}): Record<string, Reader<Indexed<Entity>, Entity>> =>
      Object.fromEntries(Object.keys(group).map((name) => [name, readerOf(fields++)]));
    const buffer = new SnapshotBuffer<Indexed<Entity>, Entity>({
      entities: ({ entities }) => entities,
      key: (entity, { keys, places }) => keys[places.get(entity) as number],
      values: recorded(values),
      angles: recorded(angles),
      discrete: recorded(discrete),
      teleportDistance,
    });
    for (const sample of this.#samples) {
      const places = new Map(sample.entities.map((entity, place) => [entity, place]));
      buffer.hold(sample.heldTick);
      buffer.capture({ ...sample, places }, sample.entities, sample.tick, -Infinity);
    }
    return buffer;
  }
}

function readerOf<Entity>(field: number): Reader<Indexed<Entity>, Entity> {
  return (entity, { entities, numbers, places }) =>
    numbers[field * entities.length + (places.get(entity) as number)];
}
