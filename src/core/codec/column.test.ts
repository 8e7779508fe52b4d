import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { BitReader } from "./bit-reader.ts";
import { BitWriter } from "./bit-writer.ts";
import { Arrangement, Column } from "./column.ts";
import { decodeColumn, decodeMotion } from "./column-decoder.ts";
import { areColumnsEqual, encodeColumn, encodeMotion } from "./column-encoder.ts";
import { randomNumber, seededRandom } from "./fixtures/random-edits.ts";
import { Grid, Quantizer } from "./quantizer.ts";

function openColumn(count: number, quantizer = new Quantizer()) {
  const [sender, receiver] = [new Column(new Float64Array(count)), new Column(new Float64Array(count))];
  const writer = new BitWriter();
  return {
    sender,
    receiver,
    send(values: ArrayLike<number>) {
      encodeColumn(writer, sender, new Float64Array(values), quantizer);
      const bytes = writer.take();
      const reader = new BitReader(bytes);
      decodeColumn(reader, receiver, quantizer);
      reader.end();
      expect([...receiver.last.subarray(0, receiver.count)]).toEqual(Array.from(values));
      expect(areColumnsEqual(sender, receiver)).toBe(true);
      return bytes.length;
    },
  };
}

describe("bits", () => {
  it("come back as they were written", () => {
    const field = fc.tuple(fc.integer(), fc.integer({ min: 0, max: 32 }), fc.nat(2 ** 30 - 1), fc.nat(12));
    const property = fc.property(fc.array(field, { maxLength: 60, size: "max" }), (fields) => {
      const writer = new BitWriter();
      for (const [value, count, large, order] of fields) {
        writer.bits(value, count);
        writer.golomb(large, order);
      }
      const reader = new BitReader(writer.take());
      for (const [value, count, large, order] of fields) {
        expect(reader.bits(count) >>> 0).toBe((value >>> 0) % 2 ** count);
        expect(reader.golomb(order)).toBe(large);
      }
      reader.end();
    });
    fc.assert(property, { seed: 1 });
  });
});

describe("a column", () => {
  const types = [
    Float64Array,
    Float32Array,
    Int32Array,
    Uint32Array,
    Int16Array,
    Uint16Array,
    Int8Array,
    Uint8Array,
  ];

  it.each(types)("carries a %o exactly, with -0, NaN and infinities", (Type) => {
    const random = seededRandom(1);
    for (const steps of [[], [0.1, 1 / 64, 5]]) {
      const { send } = openColumn(40, new Quantizer(steps));
      const values = new Type(40);
      const speeds = Array.from(values, () => randomNumber(random));
      for (let tick = 0; tick < 300; tick++) {
        values.forEach((value, cell) => {
          const draw = random();
          if (draw < 0.01) values[cell] = Number.NaN;
          else if (draw < 0.1) values[cell] = randomNumber(random);
          else if (draw < 0.2) values[cell] = new Grid(steps[cell % 3] ?? 1).round(value);
          else if (draw < 0.7 && cell < 20) values[cell] += speeds[cell];
        });
        send(values);
      }
    }
  });

  it("carries long columns, whether their misses are dense or far apart", () => {
    const random = seededRandom(4);
    for (const steps of [[], [1 / 64, 0.1]]) {
      const { send } = openColumn(3000, new Quantizer(steps));
      const rounders = [Math.round, Math.fround, Number, (value: number) => new Grid(1 / 64).round(value)];
      const values = new Float64Array(3000);
      for (const share of [1, 1, 1, 0.5, 0.1, 0.1, 0.01, 0.001, 0.001, 1]) {
        for (let cell = 0; cell < values.length; cell++)
          if (random() < share) values[cell] = rounders[Math.floor(cell / 700) % 4](random() * 1e4);
        send(values);
      }
    }
  });

  it("slides cells that keep their order, up and down at once", () => {
    const edits = fc.array(fc.tuple(fc.nat(80), fc.nat(60), fc.nat(60)), { maxLength: 6 });
    const property = fc.property(edits, (steps) => {
      const column = new Column(Array.from({ length: 900 }, (_, cell) => cell + 1));
      column.widths.set(column.last);
      const arrangement = new Arrangement();
      const expected: number[] = [];
      let from = 0;
      for (const [kept, dropped, added] of steps) {
        arrangement.keep(from, kept);
        expected.push(...column.last.subarray(from, from + kept), ...Array(added).fill(0));
        for (let count = 0; count < added; count++) arrangement.add(0);
        from += kept + dropped;
      }
      column.rearrange(arrangement);
      const cells = [column.last, column.before, column.widths].map((all) => [
        ...all.subarray(0, column.count),
      ]);
      expect(cells).toEqual([expected, expected, expected.map((value) => value % 256)]);
    });
    fc.assert(property, { seed: 1 });
  });

  it("charges one byte for any number of cells that rest or repeat their step", () => {
    const { send } = openColumn(10_000);
    const at = (tick: number) =>
      Array.from({ length: 10_000 }, (_, cell) => [tick * cell, 1 / 0, -0, 0.1][cell % 4]);
    for (const tick of [1, 2, 3]) send(at(tick));
    expect(send(at(4))).toBe(1);
  });

  it.each([
    ["bytes", (draw: number) => Math.floor(draw * 256), 13],
    ["float32s", (draw: number) => Math.fround(1 + draw), 28],
    ["hundredths", (draw: number) => Math.floor(draw * 256) / 100, 14],
  ])("charges noise in %s by their size, not as float64s", (_name, make, maxBits) => {
    const random = seededRandom(2);
    const { send } = openColumn(1000, new Quantizer([0.01]));
    const sizes = Array.from({ length: 5 }, () => send(Array.from({ length: 1000 }, () => make(random()))));
    expect((sizes[4] * 8) / 1000).toBeLessThan(maxBits);
  });

  it("keeps each cell's motion when cells are inserted, removed and moved", () => {
    const { send, sender, receiver } = openColumn(200);
    const at = (tick: number) => Array.from({ length: 200 }, (_, cell) => cell * tick);
    for (const tick of [1, 2]) send(at(tick));
    const arrangement = new Arrangement();
    arrangement.keep(100, 100);
    arrangement.add(0.5);
    arrangement.keep(3, 4);
    for (const column of [sender, receiver]) column.rearrange(arrangement);
    expect(send([...at(3).slice(100), 0.5, ...at(3).slice(3, 7)])).toBe(1);
  });

  it("hands its motion to a late reader", () => {
    const random = seededRandom(3);
    const { send, sender } = openColumn(50);
    for (let tick = 0; tick < 4; tick++)
      send(Array.from({ length: 50 }, (_, cell) => cell % 2 && randomNumber(random)));
    const writer = new BitWriter();
    encodeMotion(writer, sender, new Quantizer());
    const late = new Column(sender.last);
    expect(areColumnsEqual(late, sender)).toBe(false);
    decodeMotion(new BitReader(writer.take()), late, new Quantizer());
    expect(areColumnsEqual(late, sender)).toBe(true);
  });
});
