import { type ByteReader, malformed } from "../../../core/codec/byte-reader.ts";
import { ByteWriter } from "../../../core/codec/byte-writer.ts";
import type { Column, Layout, StructLayout } from "../memory/layout.ts";
import type { StructSchema } from "../schema/schema.ts";

/** The first byte of a snapshot. No delta starts with a 1 bit. */
export const SNAPSHOT = 0x81;

/** What both ends of a feed must agree on, beside the layout. Plain data. */
export interface FeedFormat {
  /** Whether anything is hidden from anyone. */
  readonly isPartial: boolean;
  /** Whether the entities in sight are sent one by one, and not column by column. */
  readonly hasInterest?: true | undefined;
  /** The `precision` of each column that has one, by its path. */
  readonly steps: Readonly<Record<string, number>>;
}

/** Columns that travel on one chain. */
export interface FeedPart {
  readonly componentIds: readonly number[];
  /** The columns that are not entities', in groups of which the same rows are sent. */
  readonly groups: readonly (readonly Column[])[];
  readonly steps: FeedFormat["steps"];
}

/** The rows of a part that a viewer is sent, ascending: the entities, and then those of each group. */
export type PartView = readonly (readonly number[])[];

/** The parts that a world is sent in. */
export function partsOf(layout: Layout, format: FeedFormat): readonly FeedPart[] {
  return format.isPartial ? splitParts(layout, format) : [wholePart(layout, format)];
}

/** The one part of a world that hides nothing. Its groups are the singletons and the slots. */
function wholePart({ components, columns }: Layout, { steps }: FeedFormat): FeedPart {
  const groups = ["world", "slot"].map((owner) => columns.filter((column) => column.owner === owner));
  return { componentIds: [...components.keys()], groups, steps };
}

/**
 * The parts of a world that hides something. Columns marked `server` are in none.
 *
 * - `common`: the public singletons, and the public player resources.
 * - `scene`: the public components.
 * - `own`: the components marked `owner`; the slot table and player resources, of which only the viewer's row
 *   is sent; and then each singleton marked `owner`.
 */
function splitParts(
  layout: Layout,
  { steps }: FeedFormat,
): [common: FeedPart, scene: FeedPart, own: FeedPart] {
  const { components, singletons, playerResources, slotTaken, slotPlayer } = layout;
  const columnsOf = (structs: readonly StructLayout[], visibility?: StructSchema["visibility"]): Column[][] =>
    structs.filter(({ schema }) => schema.visibility === visibility).map(({ columns }) => [...columns]);
  const idsOf = (visibility?: StructSchema["visibility"]): number[] =>
    [...components.keys()].filter((id) => components[id].schema.visibility === visibility);
  const seat = [slotTaken, slotPlayer, ...columnsOf(playerResources, "owner").flat()];
  return [
    { componentIds: [], groups: [columnsOf(singletons).flat(), columnsOf(playerResources).flat()], steps },
    { componentIds: idsOf(), groups: [], steps },
    { componentIds: idsOf("owner"), groups: [seat, ...columnsOf(singletons, "owner")], steps },
  ];
}

/** What a snapshot starts with. */
export function snapshotHeader(
  { signature }: Layout,
  { isPartial, hasInterest, steps }: FeedFormat,
): Uint8Array {
  return new ByteWriter()
    .byte(SNAPSHOT)
    .string(signature)
    .string(JSON.stringify({ isPartial, hasInterest, steps }))
    .take();
}

/** Reads the format that follows the layout in a snapshot's header. */
export function readFormat(reader: ByteReader): FeedFormat {
  const json = reader.string();
  try {
    const { isPartial, hasInterest, steps } = JSON.parse(json);
    const isSound = Object.values(steps).every((step) => typeof step === "number" && step > 0);
    if (isSound && typeof isPartial === "boolean") return { isPartial, hasInterest, steps };
  } catch {
    // Whatever was wrong with it, no encoder of ours wrote it.
  }
  throw malformed("it does not say how the world is sent");
}
