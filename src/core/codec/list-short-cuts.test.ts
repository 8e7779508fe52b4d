import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { BitWriter } from "./bit-writer.ts";
import { Column } from "./column.ts";
import { areColumnsEqual, encodeColumn } from "./column-encoder.ts";
import { seededRandom } from "./fixtures/random-edits.ts";
import { Quantizer } from "./quantizer.ts";
import { TreeDecoder } from "./tree-decoder.ts";
import { TreeEncoder } from "./tree-encoder.ts";

function openStream() {
  const [encoder, decoder] = [new TreeEncoder(), new TreeDecoder()];
  return (value: unknown) => {
    const update = encoder.advance(value);
    decoder.apply(update);
    expect(JSON.stringify(decoder.value)).toBe(JSON.stringify(value));
    return update.length;
  };
}

describe("a list of scalars", () => {
  it("arrives whole, whatever leaves or joins at its ends", () => {
    const property = fc.property(fc.integer(), fc.integer({ min: 1, max: 6 }), (seed, kinds) => {
      const random = seededRandom(seed);
      const below = (count: number) => Math.floor(random() * count);
      const some = (length: number) =>
        Array.from({ length }, () => [below(2), random(), `${below(3)}`, null, true, [1]][below(kinds)]);
      const few = () => (random() < 0.6 ? 0 : below(20));
      const send = openStream();
      let list = some(below(80));
      for (let tick = 0; tick < 40; tick++) {
        list = [...some(few()), ...list.slice(few(), list.length - few()), ...some(few())];
        if (random() < 0.2) list.splice(below(list.length), 1, ...some(1));
        send({ before: some(below(2)), list, after: tick });
      }
    });
    fc.assert(property, { seed: 1, numRuns: 60 });
  });

  it.each([
    ["one of many alike changes", (list: number[]) => list.with(0, 1)],
    ["the last of many alike changes", (list: number[]) => list.with(-1, 1)],
    ["one joins its start", (list: number[]) => [1, ...list]],
  ])("costs a few bytes when %s", (_name, edit) => {
    const send = openStream();
    const list = new Array(500).fill(0);
    send(list);
    expect(send(edit(list))).toBeLessThan(7);
  });
});

it("passing over cells at rest changes no bit of a column", () => {
  const property = fc.property(fc.integer(), fc.nat(700), fc.nat(200), (seed, count, rarity) => {
    const random = seededRandom(seed);
    const values = new Float64Array(count).map(() => Math.floor(random() * 3));
    const speeds = new Float64Array(count);
    const columns = [new Column(values), new Column(values)];
    for (let tick = 0; tick < 12; tick++) {
      for (let cell = 0; cell < count; cell++) {
        if (random() * rarity < 1) speeds[cell] = [0, 1, random()][Math.floor(random() * 3)];
        else if (random() < 0.3) speeds[cell] = 0;
        values[cell] += speeds[cell];
      }
      const [plain, passing] = columns.map((column, index) => {
        const writer = new BitWriter();
        encodeColumn(writer, column, values, new Quantizer(), index === 0);
        return writer.take();
      });
      expect(passing).toEqual(plain);
      expect(areColumnsEqual(columns[0], columns[1])).toBe(true);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 60 });
});
