import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { RoomReplica } from "../../game/room/room-replica.ts";
import { drift, editAtRandom, randomValue, seededRandom } from "./fixtures/random-edits.ts";
import { copyPlain, toJson } from "./plain.ts";
import { copyOf } from "./tree-copy.ts";
import { TreeDecoder } from "./tree-decoder.ts";
import { TreeEncoder } from "./tree-encoder.ts";

const json = (value: unknown) => (value === undefined ? "" : toJson(value, "value"));
const listOf = <T>(length: number, make: (index: number) => T) =>
  Array.from({ length }, (_, index) => make(index));

function openStream() {
  const encoder = new TreeEncoder();
  const decoder = new TreeDecoder();
  return {
    encoder,
    decoder,
    send(value: unknown) {
      const update = encoder.advance(value);
      decoder.apply(update);
      expect(json(decoder.value)).toBe(json(value));
      return update.length;
    },
  };
}

describe("a stream of trees", () => {
  it("carries any root, and any change of root", () => {
    const { send } = openStream();
    for (const value of [
      undefined,
      1,
      2,
      "a",
      null,
      undefined,
      [],
      {},
      true,
      { a: undefined },
      1 / 0,
      "\ud800é😀",
    ]) {
      send(value);
    }
  });

  it("changes neither what it is given nor what it has returned, and lets a used decoder start again", () => {
    const property = fc.property(fc.integer(), (seed) => {
      const random = seededRandom(seed);
      const { encoder, decoder, send } = openStream();
      const late = new TreeDecoder();
      late.apply(new TreeEncoder().advance(randomValue(random)));
      const value = { a: randomValue(random), b: randomValue(random) };
      const returned: [unknown, string][] = [];
      for (let tick = 0; tick < 30; tick++) {
        editAtRandom(value, random);
        if (tick % 10 > 5) drift(value);
        const before = structuredClone(value);
        send(value);
        expect(structuredClone(value)).toEqual(before);
        returned.push([decoder.value, json(decoder.value)]);
      }
      late.apply(encoder.snapshot());
      drift(value);
      late.apply(encoder.advance(value));
      expect(json(late.value)).toBe(json(value));
      for (const [kept, text] of returned) expect(json(kept)).toBe(text);
    });
    fc.assert(property, { seed: 2, numRuns: 50 });
  });

  it("shares the parts that did not change, even in a list that shifted", () => {
    const { decoder, send } = openStream();
    const value = { still: { a: [1] }, rows: listOf(3, (id) => ({ id, x: 0 })) };
    send(value);
    const first = decoder.value as typeof value;
    send(value);
    expect(decoder.value).toBe(first);
    value.rows.shift();
    value.rows[1].x = 1;
    send(value);
    const second = decoder.value as typeof value;
    expect(second.still).toBe(first.still);
    expect(second.rows[0]).toBe(first.rows[1]);
    expect(first.rows[2].x).toBe(0);
  });

  it("is not derailed by a reader that changes what it was given", () => {
    const { encoder, decoder, send } = openStream();
    const value = { rows: listOf(5, (id) => ({ id, x: 0 })) };
    send(value);
    (decoder.value as typeof value).rows.reverse().pop();
    expect(copyOf(decoder.tree!)).toEqual(value);
    value.rows[0].x = 1;
    decoder.apply(encoder.advance(value));
    expect(decoder.value).toEqual(value);
  });

  it("builds a busy shape rightly, however many keys it has", () => {
    const { send } = openStream();
    const row = (seed: number) =>
      Object.fromEntries(listOf(14, (key) => [`k${key}`, [seed + key, "a", [key]][key % 3]]));
    for (const tick of [0, 1, 2]) send(listOf(1000, (index) => row(index + tick)));
  });

  it("goes on after a value that is not plain", () => {
    const { encoder, send } = openStream();
    send({ a: 1 });
    expect(() => encoder.advance({ a: 2, b: [new Map()] })).toThrow("value.b[0] is a Map");
    send({ a: 3 });
  });
});

describe("the size of an update", () => {
  const random = seededRandom(3);
  const lists: Record<string, (index: number) => unknown> = {
    "rows with ids": (id) => ({ id, x: random() }),
    "rows without ids": () => ({ x: random(), y: random(), hp: 100 }),
    "rows in a line": (index) => ({ x: 500 + index, y: 7, vx: 1, vy: 0 }),
    numbers: () => random(),
    strings: (index) => `line ${index}`,
  };

  it("is one byte when nothing changes", () => {
    const { send } = openStream();
    const value = listOf(1000, lists["rows with ids"]);
    send(value);
    expect(send(value)).toBe(1);
  });

  it.each(Object.keys(lists))("is a few bytes when items leave a list of 1,000 %s", (name) => {
    const { send } = openStream();
    const list = listOf(1000, lists[name]);
    send(list);
    list.shift();
    expect(send(copyPlain(list))).toBeLessThan(6);
    list.splice(700, 100);
    list.splice(300, 2);
    expect(send(copyPlain(list))).toBeLessThan(14);
    list.shift();
    list.push(lists[name](1000));
    expect(send(copyPlain(list))).toBeLessThan(50);
  });

  it("is a few bytes a row when rows with ids are shuffled", () => {
    const { send } = openStream();
    const list = listOf(1000, lists["rows with ids"]);
    send(list);
    expect(send(list.sort(() => random() - 0.5))).toBeLessThan(3500);
  });

  it("stays small for four players who steer", () => {
    const { send } = openStream();
    const steer = (angle: number) => ({ x: Math.fround(Math.cos(angle)), y: Math.fround(Math.sin(angle)) });
    const sizes = listOf(300, (tick) =>
      send(Object.fromEntries(listOf(4, (peer) => [`peer${peer}`, steer(peer + tick / 60)]))),
    );
    expect(sizes.slice(3).reduce((sum, size) => sum + size) / 297).toBeLessThan(18);
  });

  it("does not grow with the keys and strings that have come and gone, which a snapshot does not reveal", () => {
    const { encoder, send } = openStream();
    for (let tick = 0; tick < 1000; tick++) send([{ [`key${tick}`]: `text${tick}` }, "same"]);
    const fresh = new TreeEncoder().advance([{ key999: "text999" }, "same"]);
    expect(encoder.snapshot()).toEqual(fresh);
  });
});

describe("bytes that are not an update", () => {
  const malformed = expect.objectContaining({ code: "malformed" });
  const random = seededRandom(4);
  const value = { rows: listOf(5, (id) => ({ id, x: random(), name: "n", tags: [true] })) };
  const encoder = new TreeEncoder();
  const snapshot = encoder.advance(value);
  const delta = encoder.advance({
    rows: [{ id: 9 }, ...value.rows.slice(1).map((row) => ({ ...row, x: random() }))],
  });

  it("are refused if cut short or extended; the value holds, and a snapshot mends the stream", () => {
    const decoder = new RoomReplica();
    expect(() => decoder.apply(delta)).toThrow(malformed);
    for (const update of [snapshot, delta]) {
      for (const broken of [
        ...listOf(update.length, (end) => update.slice(0, end)),
        Uint8Array.of(...update, 0),
      ]) {
        decoder.apply(snapshot);
        expect(() => decoder.apply(broken)).toThrow(malformed);
        expect(() => decoder.apply(delta)).toThrow(malformed);
        expect([decoder.value, decoder.copy()]).toEqual([value, value]);
      }
    }
  });

  it("throw nothing but that error, if random or damaged", () => {
    let refusals = 0;
    for (let attempt = 0; attempt < 6000; attempt++) {
      const bytes = [snapshot, delta, new Uint8Array(attempt % 50)][attempt % 3].slice();
      const damage = attempt % 3 === 2 ? bytes.length * 3 : 1;
      for (let left = damage; left > 0; left--) bytes[Math.floor(random() * bytes.length)] = random() * 256;
      const decoder = new TreeDecoder();
      decoder.apply(snapshot);
      try {
        decoder.apply(bytes);
        decoder.apply(delta);
      } catch (thrown) {
        expect(thrown).toEqual(malformed);
        refusals++;
      }
    }
    expect(refusals).toBeGreaterThan(3000);
  });

  const fromBits = (bits: string) =>
    Uint8Array.from(bits.replaceAll(" ", "").match(/.{1,8}/g)!, (byte) =>
      Number.parseInt(byte.padEnd(8, "0"), 2),
    );

  it.each([
    ["nest without end", `1 1 11110 ${"1111 11 ".repeat(5000)}`, "nested too deep"],
    ["promise a vast list", `1 1 11110 1111 ${"0".repeat(28)}${"1".repeat(30)}`, "ends too soon"],
    ["keep an item twice", "0 10 10 11111 10 10 10 0", "not there"],
  ])("cannot %s", (_name, bits, message) => {
    const decoder = new TreeDecoder();
    decoder.apply(snapshot);
    expect(() => decoder.apply(fromBits(bits))).toThrow(message);
  });
});
