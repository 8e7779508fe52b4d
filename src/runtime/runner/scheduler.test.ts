import { expect, it } from "vitest";
import { VirtualClock } from "../../adapters/simulated/virtual-clock.ts";
import { type Scheduled, Scheduler } from "./scheduler.ts";

/** A scheduler on a clock whose timers are whole milliseconds and late, and on which ticks take time. */
function setUp({ latenessMs = 0 } = {}) {
  const virtual = new VirtualClock();
  const time = { busyUntilMs: 0, timers: 0 };
  const now = () => Math.max(virtual.now(), time.busyUntilMs);
  const setTimer = (delayMs: number, run: () => void) => {
    time.timers++;
    return virtual.setTimerAt(now() + (delayMs > 0 ? Math.ceil(delayMs) + latenessMs : 0), run);
  };
  const scheduler = new Scheduler({ now, setTimer }, (run) => run());
  const addRoom = ({ tickRate = 60, costMs = 0 } = {}) => {
    const room = {
      isActive: true,
      settings: { tickRate },
      ticksAtMs: [] as number[],
      aborts: [] as unknown[],
      prepare() {},
      simulate() {
        room.ticksAtMs.push(now());
        time.busyUntilMs = now() + costMs;
      },
      publish() {},
      abort(cause: unknown) {
        room.aborts.push(cause);
        room.isActive = false;
      },
    };
    const wake = () => scheduler.wake(room as unknown as Scheduled);
    wake();
    return Object.assign(room, { wake });
  };
  return { virtual, time, scheduler, addRoom };
}

it("keeps each room's rate for ten minutes, however late timers fire", () => {
  const { virtual, addRoom } = setUp({ latenessMs: 3 });
  const rooms = [60, 30, 7].map((tickRate) => addRoom({ tickRate, costMs: 0.5 }));
  virtual.runUntil(600_010);
  expect(rooms.map(({ ticksAtMs }) => ticksAtMs.length)).toEqual([36_000, 18_000, 4200]);
});

it("makes up a short stall whole", () => {
  const { virtual, time, addRoom } = setUp();
  const room = addRoom();
  virtual.runUntil(1000);
  time.busyUntilMs = 1300;
  virtual.runUntil(2005);
  expect(room.ticksAtMs).toHaveLength(120);
});

it("follows a 2 s stall with a bounded burst, and then the old rate", () => {
  const { virtual, time, addRoom } = setUp();
  const room = addRoom();
  virtual.runUntil(1005);
  time.busyUntilMs = 3005;
  virtual.runUntil(4005);
  expect(room.ticksAtMs.filter((atMs) => atMs === 3005).length).toBeLessThanOrEqual(26);
  expect(room.ticksAtMs.filter((atMs) => atMs > 3005)).toHaveLength(60);
});

it.each([20, 100, 240])("keeps the others' rate beside a room that takes %i ms a tick", (costMs) => {
  const { virtual, addRoom } = setUp();
  const [slow, quick] = [addRoom({ costMs }), addRoom({ costMs: 0.1 })];
  virtual.runUntil(60_000);
  expect(quick.ticksAtMs.length).toBeGreaterThanOrEqual(3600 - costMs / 16 - 1);
  expect(slow.ticksAtMs.length).toBeGreaterThan(60_000 / costMs / 3);
});

it.each([
  [45, 90],
  [80, 160],
  [5, 50],
])(
  "leaves half its time to an event loop that is behind: ticks of %i ms come %i ms apart",
  (costMs, gapMs) => {
    const { virtual, scheduler, addRoom } = setUp();
    scheduler.isLoopBehind = () => true;
    const { ticksAtMs } = addRoom({ tickRate: 20, costMs });
    virtual.runUntil(1000);
    expect(ticksAtMs[4] - ticksAtMs[3]).toBe(gapMs);
  },
);

it("sets no timer while every room is paused, and owes a woken room nothing", () => {
  const { virtual, time, addRoom } = setUp();
  const room = addRoom();
  virtual.runUntil(1005);
  room.isActive = false;
  const { timers } = time;
  virtual.runUntil(61_005);
  expect(time.timers).toBe(timers);
  room.isActive = true;
  room.wake();
  room.wake();
  virtual.runUntil(62_005);
  expect(room.ticksAtMs).toHaveLength(120);
});

it("shares a few timers among a thousand rooms", () => {
  const { virtual, time, addRoom } = setUp();
  const rooms = Array.from({ length: 1000 }, () => addRoom());
  virtual.runUntil(1002);
  expect(new Set(rooms.map(({ ticksAtMs }) => ticksAtMs.length))).toEqual(new Set([60]));
  expect(time.timers).toBeLessThan(60 * 5);
});

it("aborts only the room that was stopped", () => {
  const { virtual, addRoom } = setUp();
  const rooms = [addRoom(), addRoom(), addRoom()];
  rooms[1].simulate = () => {
    throw "stopped";
  };
  virtual.runUntil(1005);
  expect(rooms.map(({ aborts }) => aborts)).toEqual([[], ["stopped"], []]);
  expect(rooms.map(({ ticksAtMs }) => ticksAtMs.length)).toEqual([60, 0, 60]);
});

it("runs nothing once stopped", () => {
  const { virtual, scheduler, addRoom } = setUp();
  const room = addRoom();
  scheduler.stop();
  virtual.runUntil(1000);
  expect(room.ticksAtMs).toEqual([]);
});
