import fc from "fast-check";
import { expect, test } from "vitest";
import { decodeClientMessage, encodeClientMessage } from "./client-message.ts";
import { InputPacker, InputUnpacker } from "./input-numbers.ts";
import { DEFAULT_SEND_LIMITS as limits } from "./limits.ts";
import { decodePayload, encodePayload } from "./payload.ts";

function openLink() {
  const [packer, unpacker] = [new InputPacker(), new InputUnpacker()];
  return (value: unknown) => {
    const json = encodePayload(value);
    const sent = decodePayload(json, limits);
    const packet = encodeClientMessage(packer.pack(5, json, sent));
    const message: any = decodeClientMessage(packet);
    if (message.json) unpacker.remember(message.json);
    const got = message.json ? decodePayload(message.json, limits) : unpacker.unpack(message.numbers, limits);
    expect(got).toStrictEqual(sent);
    expect(JSON.stringify(got)).toBe(JSON.stringify(sent));
    return packet;
  };
}

test("any series of inputs arrives as its JSON would", () => {
  const number = fc.oneof(fc.double(), fc.float(), fc.maxSafeInteger(), fc.integer({ min: -99, max: 99 }));
  const shapes = [
    (a: number) => a,
    (a: number, b: number) => ({ x: a, y: b }),
    (a: number, b: number) => ({ y: a, x: b }),
    (a: number, b: number) => ({ 7: a, 3: [b, "0", null, { on: a > b }] }),
    (a: number, b: number) => ({ ["__proto__"]: { a }, b }),
    (a: number) => ({ a, text: "x".repeat(230) }),
  ];
  const runs = fc.array(fc.tuple(fc.constantFrom(...shapes), fc.array(fc.tuple(number, number))));
  fc.assert(
    fc.property(runs, (series) => {
      const send = openLink();
      for (const [shape, pairs] of series) for (const pair of pairs) send(shape(...pair));
    }),
    { seed: 1 },
  );
});

test("an input that differs in its numbers alone takes these bytes", () => {
  const send = openLink();
  send({ Move: { x: 0, y: 0, z: 0 } });
  expect([...send({ Move: { x: 0.5, y: -1, z: 0.1 } })]).toEqual([
    ...[8, 5, 1, 0, 0, 0, 63, 3],
    ...[0, 154, 153, 153, 153, 153, 153, 185, 63],
  ]);
});

test("numbers are refused with no small input before them, in the wrong count, or if not finite", () => {
  const unpacker = new InputUnpacker();
  const malformed = expect.objectContaining({ code: "malformed" });
  expect(() => unpacker.unpack([], limits)).toThrow(malformed);
  unpacker.remember(encodePayload([1, 2]));
  for (const numbers of [[1], [1, 2, 3]]) expect(() => unpacker.unpack(numbers, limits)).toThrow(malformed);
  unpacker.remember(encodePayload([1, "x".repeat(256)]));
  expect(() => unpacker.unpack([1], limits)).toThrow(malformed);
  expect(() => decodeClientMessage(Uint8Array.of(8, 0, 1, 0, 0, 192, 127))).toThrow(malformed);
});
