import { expect, test } from "vitest";
import { WordHasher } from "./word-hasher.ts";

const hasher = new WordHasher();

test("look-alike values hash apart", () => {
  const numbers = [0, -0, 1, -1, 1 + 2 ** -52, 2 ** 32, Infinity, -Infinity, Number.NaN];
  const strings = ["", "\0", "\0\0", "a", "a\0", "ab", "ba", "abc", "abd", "\ud800"];
  const hashes = [
    ...numbers.map((value) => hasher.reset().word(1).number(value).digest()),
    ...strings.map((text) => hasher.reset().word(2).string(text).digest()),
    hasher.reset().string("ab").string("c").digest(),
    hasher.reset().string("a").string("bc").digest(),
  ];
  expect(new Set(hashes).size).toBe(hashes.length);
  expect(hashes.every((hash) => hash === hash >>> 0)).toBe(true);
});

test("every NaN hashes alike", () => {
  const [odd] = new Float64Array(Int32Array.of(5, 0xfff80001).buffer);
  expect(hasher.reset().number(odd).digest()).toBe(new WordHasher().number(Number.NaN).digest());
});

test("a range hashes the same wherever it lies, and its length counts", () => {
  const hashes = new Set();
  for (let length = 0; length < 70; length++) {
    const words = Int32Array.from({ length }, (_, at) => at * 7919);
    const padded = Int32Array.of(1, 2, 3, ...words, 4);
    const inPlace = new WordHasher().words(padded, 3, 3 + length).digest();
    expect(inPlace).toBe(hasher.reset().words(words).digest());
    hashes.add(hasher.reset().words(new Int32Array(length)).digest());
  }
  expect(hashes.size).toBe(70);
});

test("no flip of one or two bits in a range goes unseen", () => {
  for (const fill of [0, 0x3f800000, -1]) {
    const words = new Int32Array(35).fill(fill);
    const original = hasher.reset().words(words).digest();
    const flip = (bit: number) => {
      words[bit >> 5] ^= 1 << bit;
    };
    let unseen = 0;
    for (let first = 0; first < words.length * 32; first++) {
      flip(first);
      if (hasher.reset().words(words).digest() === original) unseen++;
      for (let second = 0; second < first; second++) {
        flip(second);
        if (hasher.reset().words(words).digest() === original) unseen++;
        flip(second);
      }
      flip(first);
    }
    expect(unseen).toBe(0);
  }
});
