import { expect, test } from "vitest";
import { BytePool } from "./byte-pool.ts";

test("arrays share a few blocks, and never a byte", () => {
  const pool = new BytePool();
  const lengths = Array.from({ length: 400 }, (_, at) => [0, 64, 65, 2000, 8192][at % 5]);
  const arrays = [...lengths, 8193].map((length, at) => pool.allocate(length).fill(at));
  expect(arrays.map(({ length }) => length)).toEqual([...lengths, 8193]);
  expect(arrays.findIndex((bytes, at) => bytes.some((byte) => byte !== at % 256))).toBe(-1);
  expect(new Set(arrays.filter(({ length }) => length > 64).map(({ buffer }) => buffer)).size).toBeLessThan(
    40,
  );
});
