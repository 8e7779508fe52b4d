import { createCipheriv } from "node:crypto";
import fc from "fast-check";
import { expect, test } from "vitest";
import { KeyedRandom } from "./keyed-random.ts";

function reference(seed: Uint8Array, tick: number, count: number) {
  const iv = Buffer.alloc(16);
  iv.writeBigInt64LE(BigInt(tick), 8);
  const stream = createCipheriv("chacha20", Buffer.concat([seed, seed]), iv).update(Buffer.alloc(count * 8));
  return Array.from({ length: count }, (_, draw) => {
    const [high, low] = [stream.readUInt32LE(draw * 8) >>> 5, stream.readUInt32LE(draw * 8 + 4) >>> 6];
    return (high * 2 ** 26 + low) / 2 ** 53;
  });
}

test("draws are OpenSSL's ChaCha20 keystream, wherever the generator has been before", () => {
  const ticks = fc.oneof(fc.constantFrom(-1, 0, 2 ** 31, 2 ** 32 - 1, 2 ** 32), fc.maxSafeNat());
  const visits = fc.array(fc.tuple(ticks, fc.nat(40)));
  fc.assert(
    fc.property(fc.uint8Array({ minLength: 16, maxLength: 16 }), visits, (seed, visits) => {
      const random = new KeyedRandom(Uint8Array.of(9, ...seed).subarray(1));
      for (const [tick, count] of visits) {
        random.seek(tick);
        expect(Array.from({ length: count }, () => random.next())).toEqual(reference(seed, tick, count));
      }
    }),
    { seed: 1 },
  );
});

test("a seed of the wrong length is refused", () => {
  expect(() => new KeyedRandom(new Uint8Array(4))).toThrow("A seed is 16 bytes, and this one is 4.");
});
