import { expect, it } from "vitest";
import { VirtualClock } from "../adapters/simulated/virtual-clock.ts";
import { FaultLog } from "./fault-log.ts";

function setUp() {
  const clock = new VirtualClock();
  const lines: string[] = [];
  return { clock, lines, log: new FaultLog(clock, (line) => lines.push(line)) };
}

it("prints an error once, counts its repeats, and prints it again after a quiet spell", () => {
  const { clock, lines, log } = setUp();
  for (const name of ["ann", "bob", "cy"]) log.record("tick 1", `no ${name}\n    at room.ts:3:5`);
  clock.runUntil(60_000);
  log.record("tick 9", "no dee\n    at room.ts:3:5");
  expect(lines).toEqual([
    "tick 1: no ann\n    at room.ts:3:5",
    "no ann (2 more times)",
    "tick 9: no dee\n    at room.ts:3:5",
  ]);
});

it("tells errors apart by place, or else by their words without numbers", () => {
  const { lines, log } = setUp();
  for (const text of ["x\n    at room.ts:1:1", "x\n    at room.ts:2:1", "a[1] is NaN", "a[22] is NaN"])
    log.record("here", text);
  expect(lines).toHaveLength(3);
});

it("takes one error for one, whichever of many promises it was thrown in", () => {
  const { lines, log } = setUp();
  for (const index of [0, 7, 12])
    log.record("here", `down\n    at save (db.ts:1:1)\n    at async Promise.all (index ${index})`);
  expect(lines).toHaveLength(1);
});

it("prints a bounded amount, whatever players make the game say", () => {
  const { lines, log } = setUp();
  for (let length = 1; length <= 2000; length++) log.record("here", "x".repeat(length));
  log.flush();
  expect(lines).toHaveLength(21);
  expect(lines.at(-1)).toBe("Other errors (1980 more times)");
});

it("keeps a player's text from driving the terminal or passing for a line of the log", () => {
  const { lines, log } = setUp();
  log.record("here", `\u001b[2J\r\nTickwork is running${"!".repeat(50_000)}`);
  expect(lines[0]).toMatch(/^here: \uFFFD\[2J\uFFFD\n {2}Tickwork/);
  expect(lines[0].length).toBeLessThan(1100);
});
