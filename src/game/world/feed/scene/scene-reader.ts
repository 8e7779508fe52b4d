// The layout of what is read here is in archetype.ts.
import type { BitReader } from "../../../../core/codec/bit-reader.ts";
import { malformed } from "../../../../core/codec/byte-reader.ts";
import { Arrangement, Column } from "../../../../core/codec/column.ts";
import { decodeColumn, decodeMotion, readNumber } from "../../../../core/codec/column-decoder.ts";
import { writeCell } from "../../memory/cells.ts";
import type { Memory } from "../../memory/memory.ts";
import type { FeedPart } from "../feed-format.ts";
import type { ReplicaEntities } from "../replica-entities.ts";
import { readRows } from "../row-lists.ts";
import { type Archetype, Archetypes, arrange } from "./archetype.ts";

/** An entity in sight. */
interface Seen {
  readonly id: number;
  readonly generation: number;
  readonly archetype: Archetype;
}

/** Applies what a `SceneWriter` wrote for one viewer. */
export class SceneReader {
  readonly #memory: Memory;
  readonly #archetypes: Archetypes;
  readonly #column = new Column();
  #seen: readonly Seen[] = [];

  constructor(memory: Memory, part: FeedPart) {
    this.#memory = memory;
    this.#archetypes = new Archetypes(memory.layout, part);
    this.#column.dipLimit = 0;
  }

  /** One more than the highest id that it has. */
  get entityEnd(): number {
    return (this.#seen.at(-1)?.id ?? -1) + 1;
  }

  read(reader: BitReader, replica: ReplicaEntities): void {
    if (reader.bits(1) === 1) this.#read(reader, replica, decodeColumn);
  }

  /** Into a new reader. */
  readSnapshot(reader: BitReader, replica: ReplicaEntities): void {
    this.#read(reader, replica, decodeMotion);
  }

  #read(reader: BitReader, replica: ReplicaEntities, decode: typeof decodeColumn): void {
    const { layout } = this.#memory;
    const leaving = readRows(reader, layout.generations.rows);
    const described = readRows(reader, layout.generations.rows);
    const moves = new Arrangement();
    const seen: Seen[] = [];
    let [left, told, oldCell] = [0, 0, 0];
    for (const old of this.#seen) {
      while (described[told] < old.id) seen.push(this.#readEntity(reader, replica, moves, described[told++]));
      if (leaving[left] === old.id) {
        left++;
        for (const id of old.archetype.spans.keys()) replica.flipComponent(old.id, id);
        replica.release(old.id);
      } else if (described[told] === old.id) {
        seen.push(this.#readEntity(reader, replica, moves, described[told++], old, oldCell));
      } else {
        moves.keep(oldCell, old.archetype.cells.length);
        seen.push(old);
      }
      oldCell += old.archetype.cells.length;
    }
    while (told < described.length) seen.push(this.#readEntity(reader, replica, moves, described[told++]));
    if (left < leaving.length) throw malformed("it removes an entity that is not there");
    this.#seen = seen;
    this.#column.rearrange(moves);
    decode(reader, this.#column, this.#archetypes.quantizer);
    this.#scatter();
  }

  #readEntity(
    reader: BitReader,
    replica: ReplicaEntities,
    moves: Arrangement,
    id: number,
    old?: Seen,
    oldCell = 0,
  ): Seen {
    const archetypes = this.#archetypes;
    const next = (): number => readNumber(reader, archetypes.quantizer);
    const generation = next();
    const archetype = archetypes.of(archetypes.sentBits.map(next));
    arrange(moves, archetype, old?.generation === generation ? old.archetype : undefined, oldCell, next);
    replica.reach(id);
    replica.setGeneration(id, generation);
    // Those that it keeps are flipped twice, and `#scatter` gives them their values again.
    for (const component of [...(old?.archetype.spans.keys() ?? []), ...archetype.spans.keys()])
      replica.flipComponent(id, component);
    return { id, generation, archetype };
  }

  #scatter(): void {
    const { data } = this.#memory;
    const { last } = this.#column;
    let at = 0;
    for (const { id, archetype } of this.#seen) {
      for (const { kind, byteOffset, rowBytes } of archetype.cells)
        writeCell(data, kind, byteOffset + id * rowBytes, last[at++]);
    }
  }
}
