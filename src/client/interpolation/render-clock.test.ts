import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { RenderClock } from "./render-clock.ts";

const TICK_MS = 1000 / 60;
const FRAME_MS = 1000 / 144;

interface Arrival {
  tick: number;
  atMs: number;
}

/** In-order arrivals of `seconds` of ticks, each `lateMs` after its own time. */
function arrivals(seconds: number, lateMs: (tick: number) => number, every = 1): Arrival[] {
  let atMs = 0;
  return Array.from({ length: (seconds * 60) / every }, (_, index) => {
    const tick = index * every;
    atMs = Math.max(atMs, tick * TICK_MS + lateMs(tick));
    return { tick, atMs };
  });
}

function play(updates: Arrival[]) {
  const clock = new RenderClock(60);
  const frames: { atMs: number; tick: number; latest: number; speed: number; delayMs: number }[] = [];
  let next = 0;
  for (let atMs = updates[0].atMs; atMs < updates.at(-1)!.atMs; atMs += FRAME_MS) {
    for (; updates[next].atMs <= atMs; next++) clock.observe(updates[next].tick, updates[next].atMs);
    const tick = clock.tickAt(atMs);
    const latest = updates[next - 1].tick;
    const speed = ((tick - (frames.at(-1)?.tick ?? tick)) * TICK_MS) / FRAME_MS;
    frames.push({ atMs, tick, latest, speed, delayMs: (latest - tick) * TICK_MS });
  }
  return frames;
}

/** Between those seconds: no pause, no leap, and no further behind the newest tick than `delayMs`. */
function expectSmooth(frames: ReturnType<typeof play>, [from, to]: number[], delayMs: number, wobble = 0.03) {
  const span = frames.filter(({ atMs }) => atMs >= from * 1000 && atMs < to * 1000);
  expect(span.length).toBeGreaterThan(100);
  expect(Math.max(...span.map(({ speed }) => Math.abs(speed - 1)))).toBeLessThan(wobble);
  expect(Math.max(...span.map((frame) => frame.delayMs))).toBeLessThan(delayMs);
}

describe("RenderClock", () => {
  it("trails a steady link by about one tick", () => {
    expectSmooth(play(arrivals(5, () => 40)), [1, 5], 20);
  });

  it("recovers from a first snapshot 2 s late, and later from a server that stalls 2 s", () => {
    const frames = play(arrivals(20, (tick) => (tick === 0 || tick >= 600 ? 2040 : 40)));
    expectSmooth(frames, [7, 10], 20);
    expectSmooth(frames, [15, 22], 20);
    expect(Math.max(...frames.map((frame) => frame.delayMs))).toBeLessThan(520);
  });

  it("recovers from a link that stalls 2 s and then delivers everything at once", () => {
    const frames = play(arrivals(15, (tick) => (tick === 300 ? 2040 : 40)));
    expectSmooth(frames, [12, 15], 20);
    expect(Math.max(...frames.map((frame) => frame.delayMs))).toBeLessThan(520);
  });

  it("covers jitter while it lasts, and then gives the delay back", () => {
    const noise = fc.sample(fc.noBias(fc.nat(80)), { seed: 1, numRuns: 600 });
    const frames = play(arrivals(20, (tick) => 40 + (noise[tick] ?? 0)));
    expectSmooth(frames, [2, 10], 105, 0.11);
    expectSmooth(frames, [14, 20], 20);
  });

  it.each([0.01, -0.01])("follows a server whose clock drifts by %d", (drift) => {
    expectSmooth(play(arrivals(60, (tick) => 1000 + tick * TICK_MS * drift)), [3, 59], 42, 0.06);
  });

  it.each([3, 6, 30])("trails by one update when one tick in %d is sent", (every) => {
    expectSmooth(play(arrivals(10, () => 40, every)), [3, 10], every * TICK_MS + 4);
  });

  it.each([100_000, -5000])("carries on when ticks jump by %d", (jump) => {
    const updates = arrivals(10, () => 40).map(({ tick, atMs }) => ({
      tick: 5000 + tick + (tick < 180 ? 0 : jump),
      atMs,
    }));
    const frames = play(updates);
    expectSmooth(frames, [8, 10], 20);
    expect(Math.max(...frames.map((frame) => Math.abs(frame.delayMs)))).toBeLessThan(520);
  });

  it("is on time in the first frame after a tab was hidden", () => {
    const clock = new RenderClock(60);
    for (let tick = 0; tick <= 1800; tick++) clock.observe(tick, tick * TICK_MS);
    expect(clock.earliestTick).toBeGreaterThan(1760);
    expect(clock.tickAt(1800 * TICK_MS)).toBeCloseTo(1799, 0);
  });

  it("never goes back, nor past the newest tick, nor before its earliest", () => {
    const steps = fc.array(fc.record({ waitMs: fc.nat(400), ticks: fc.nat(40), earlyMs: fc.nat(20) }));
    fc.assert(
      fc.property(steps, (script) => {
        const clock = new RenderClock(60);
        let [nowMs, latest, least] = [0, 0, 0];
        for (const { waitMs, ticks, earlyMs } of script) {
          nowMs += waitMs;
          latest += ticks;
          clock.observe(latest, nowMs);
          least = Math.max(least, clock.earliestTick);
          const tick = clock.tickAt(nowMs - earlyMs);
          expect(tick >= least && tick <= latest).toBe(true);
          least = tick;
        }
      }),
      { seed: 1 },
    );
  });
});
