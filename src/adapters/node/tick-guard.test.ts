import { expect, it, vi } from "vitest";
import { createGuard } from "./tick-guard.ts";

/** Takes time and no CPU, as code does on a machine that is busy with other things. */
const starve = (delayMs: number) => () =>
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, delayMs);

it("does not blame code that was kept from the CPU, and gives its next try the time", () => {
  const guard = createGuard(200);
  expect(() => guard(starve(5000))).toThrow(expect.objectContaining({ code: "interrupted" }));
  expect(guard(starve(300))).toBe("timed-out");
});

it("blames an endless loop, however busy the machine is", async () => {
  const guard = createGuard(50);
  const spin = () => {
    for (;;);
  };
  const blamed = expect.objectContaining({ code: "tick-timeout" });
  await vi.waitFor(() => expect(() => guard(spin)).toThrow(blamed), { timeout: 20_000 });
});
