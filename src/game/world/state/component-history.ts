import { badGame } from "../../../core/simulation/settings.ts";
import { type History, type HistorySettings, keptTicks } from "../../history/history.ts";
import { vectorOf } from "../../history/motion.ts";
import type { Column, Layout } from "../memory/layout.ts";
import type { Memory } from "../memory/memory.ts";
import { ARRAY_OF_TYPE, type FieldArray } from "../schema/schema.ts";

/** The used rows of the remembered columns, end to end. Each column's are a whole number of blocks, and so aligned. */
export type Rows = Uint8Array;

/** Which columns a world's `history` remembers, and where they lie in a tick's copy. */
export class HistoryPlan {
  readonly componentIds: readonly number[];
  /** For each column, the bytes that an entity takes in those before it. */
  readonly #offsets = new Map<Column, number>();
  readonly #entityBytes: number;
  readonly #vectors = new Map<Column, readonly Column[]>();

  /** Checks a world's `history` member. */
  constructor(listed: unknown, layout: Layout) {
    if (!Array.isArray(listed) || listed.length === 0)
      throw badGame("A world's `history` lists the components to remember: `history: [Position]`.");
    this.componentIds = listed.map((type, at) => {
      const id = layout.components.findIndex(({ schema }) => schema.name === type?.schemaName);
      if (id < 0)
        throw badGame(`\`history[${at}]\` is not one of this world's components. List the class itself.`);
      return id;
    });
    const fields = this.componentIds.flatMap((id) => layout.components[id].columns);
    const scalars = fields.filter(({ field }) => field.length === undefined);
    for (const column of scalars)
      this.#vectors.set(
        column,
        scalars.filter(({ path }) => vectorOf(path) === vectorOf(column.path)),
      );
    let bytes = 0;
    for (const column of new Set([layout.generations, ...layout.masks, ...fields])) {
      this.#offsets.set(column, bytes);
      bytes += column.rowBytes;
    }
    this.#entityBytes = bytes;
  }

  /** Refuses a history that could come to more than `maxBytes`. */
  checkSize({ capacity }: Layout, settings: HistorySettings, maxBytes: number): void {
    const mostBytes = this.#entityBytes * capacity * keptTicks(settings);
    if (mostBytes <= maxBytes) return;
    throw badGame(
      `This world's \`history\` may take ${mostBytes} bytes, and the limit is ${maxBytes}. List fewer components, ` +
        "lower `maxEntities` or `maxRewindMs`, or raise the limit `stateBytes`.",
    );
  }

  /** `history`, with the memory as it stands for the result of `tick`. */
  record(history: History<Rows>, tick: number, { bytes, extent }: Memory): History<Rows> {
    const rows = new Uint8Array(extent * this.#entityBytes);
    for (const [{ byteOffset, rowBytes }, offset] of this.#offsets)
      rows.set(bytes.subarray(byteOffset, byteOffset + extent * rowBytes), extent * offset);
    return history.with(tick, rows, areEqual);
  }

  /** The columns that make one vector with this one, itself among them. */
  vectorOf(column: Column): readonly Column[] {
    return this.#vectors.get(column) as readonly Column[];
  }

  /** One of the remembered columns in a tick's copy. */
  view(rows: Rows, column: Column): FieldArray {
    const extent = rows.length / this.#entityBytes;
    const start = extent * (this.#offsets.get(column) as number);
    return new ARRAY_OF_TYPE[column.field.type](rows.buffer as ArrayBuffer, start, extent * column.width);
  }
}

function areEqual(a: Rows, b: Rows): boolean {
  if (a.length !== b.length) return false;
  const [ours, theirs] = [new Int32Array(a.buffer), new Int32Array(b.buffer)];
  for (let at = 0; at < ours.length; at++) if (ours[at] !== theirs[at]) return false;
  return true;
}
