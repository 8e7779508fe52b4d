import fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { Column as Baseline } from "../../../core/codec/column.ts";
import { drawer, gameWith, meddle } from "../fixtures/card-table.ts";
import { frame, join, SEED } from "../fixtures/worlds.ts";
import { Layout } from "../memory/layout.ts";
import { Memory } from "../memory/memory.ts";
import { ARRAY_OF_TYPE, type FieldType } from "../schema/schema.ts";
import { FeedColumn } from "./feed-column.ts";
import { PackedBaseline } from "./packed-baseline.ts";

/** What a player is sent, and a late joiner would be, of a world that is busy only now and then. */
function sentWithLulls(game: ReturnType<typeof gameWith>) {
  const simulation = game.create(SEED);
  const [feed, draw] = [simulation.openFeed(), drawer(SEED)];
  simulation.step(frame(0, join("ann")));
  return Array.from({ length: 600 }, (_, tick) => {
    if (tick % 100 < 6) meddle(simulation.state, draw);
    // A change of sign alone, in a column whose baseline is packed.
    if (tick % 100 === 80) simulation.state.Score.points[2] = tick % 200 < 100 ? 0 : -0;
    if (tick % 100 === 99) simulation.state.Score.points[2] *= -1;
    const update = feed.advance(tick, ["ann"]);
    return String(tick % 200 === 190 ? update.snapshot("ann") : update.delta("ann"));
  });
}

test.each([{}, { precision: { "Place.x": 0.1, "Place.y": 1 / 8 } }])(
  "packing changes no byte, with %o",
  (settings) => {
    const withPacking = sentWithLulls(gameWith(settings));
    const pack = vi.spyOn(FeedColumn.prototype, "packIfQuiet").mockImplementation(() => {});
    onTestFinished(() => pack.mockRestore());
    expect(withPacking).toEqual(sentWithLulls(gameWith(settings)));
    expect(pack).toHaveBeenCalled();
  },
);

test("a packed baseline notices a change to any byte of its rows, and to no other", () => {
  const check = (type: FieldType, length: number, rows: number[], row: number, byte: number) => {
    const components = [{ name: "Thing", fields: [{ name: "value", type, length }] }];
    const schema = { components, singletons: [], playerResources: [], inputs: [], filters: [] };
    const memory = new Memory(new Layout({ schema, maxEntities: 64, maxPlayers: 1 }));
    const [column] = memory.layout.components[0].columns;
    const values = memory.view(column);
    values.set(values.map((_, at) => at * 37.5 - 99));
    const baseline = new PackedBaseline(
      column,
      new Baseline(rows.flatMap((at) => [...values.subarray(at * length, (at + 1) * length)])),
    );
    expect(baseline.isAsIn(memory, rows)).toBe(true);
    memory.bytes[column.byteOffset + row * column.rowBytes + (byte % column.rowBytes)] ^= 0x80;
    expect(baseline.isAsIn(memory, rows)).toBe(!rows.includes(row));
  };
  const ids = [...Array(11).keys()];
  const types = fc.constantFrom(...(Object.keys(ARRAY_OF_TYPE) as FieldType[]));
  const rows = fc.oneof(
    fc.subarray(ids),
    fc.nat(11).map((count) => ids.slice(0, count)),
  );
  fc.assert(fc.property(types, fc.integer({ min: 1, max: 5 }), rows, fc.nat(11), fc.nat(), check), {
    seed: 1,
    numRuns: 500,
  });
});
