import { expect, test } from "vitest";
import { withCpuLimit } from "./cpu-limit.ts";

test("work that is kept waiting past its limit is tried again, and ends", () => {
  const wait = () => void Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 250);
  let attempts = 0;
  expect(withCpuLimit((limit) => ++attempts > 0 && limit(100, wait))).toBe(true);
  expect(attempts).toBeGreaterThan(1);
});

test("work that uses up its CPU time is stopped", () => {
  const spin = () => {
    for (;;);
  };
  expect(withCpuLimit((limit) => limit(20, spin))).toBe(false);
});
