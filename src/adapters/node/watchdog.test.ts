import { expect, test } from "vitest";
import { Watchdog } from "./watchdog.ts";

const spin = () => {
  for (;;) {
    try {
      for (;;);
    } catch {}
  }
};

test("an endless loop is stopped, even one that catches, and the watchdog goes on working", () => {
  const watchdog = new Watchdog();
  expect(watchdog.run(20, spin)).toBe(false);
  let ran = false;
  expect(watchdog.run(5000, () => (ran = true))).toBe(true);
  expect(ran).toBe(true);
});

test("what the work throws passes through untouched, even if it looks like a timeout", () => {
  const error = Object.assign(new Error("mine"), { code: "ERR_SCRIPT_EXECUTION_TIMEOUT" });
  const { stack } = error;
  for (const thrown of [error, undefined, null]) {
    const caught = [];
    try {
      new Watchdog().run(5000, () => {
        throw thrown;
      });
    } catch (passed) {
      caught.push(passed);
    }
    expect(caught).toHaveLength(1);
    expect(caught[0]).toBe(thrown);
  }
  expect(error.stack).toBe(stack);
});
