import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { createInterpolator } from "./interpolator.ts";
import { PredictedPlayhead } from "./predicted-playhead.ts";

const TICK_MS = 1000 / 60;

interface Ship {
  id: string;
  x: number;
  heading?: number;
}

/** A client whose updates arrive exactly on time. */
function scene(mode = "follow", extra = {}) {
  const listeners = new Set<() => void>();
  let nowMs = 0;
  const client = {
    mode: mode as "follow",
    tick: 0,
    tickRate: 60,
    state: undefined as any,
    confirmed: undefined as any,
    stats: { rollbacks: 0 },
    Playhead: mode === "follow" ? undefined : PredictedPlayhead,
    now: () => nowMs,
    on(_: "state", listener: () => void) {
      listeners.add(listener);
      return () => void listeners.delete(listener);
    },
  };
  const view = createInterpolator<any>(client);
  const ships = view.track({
    entities: (state): Ship[] => state,
    key: (ship) => ship.id,
    values: { x: (ship) => ship.x },
    angles: { heading: (ship) => ship.heading ?? 0 },
    ...extra,
  });
  function push(
    tick: number,
    state: Ship[],
    { corrected = false, confirmed = { tick: tick - 8, state } } = {},
  ) {
    nowMs = Math.max(nowMs, tick * TICK_MS);
    Object.assign(client, { tick, state, confirmed });
    if (corrected) client.stats.rollbacks++;
    for (const listener of listeners) listener();
  }
  /** Plays ticks, drawing four frames in each, and returns what each frame showed. */
  function play(
    from: number,
    to: number,
    stateAt: (tick: number) => Ship[],
    more = (_: number) => ({}),
    every = 1,
  ) {
    const frames = [];
    for (let tick = from; tick < to; tick++) {
      if (tick % every === 0) push(tick, stateAt(tick), more(tick));
      for (const part of [0, 0.25, 0.5, 0.75]) {
        const drawnTick = view.update((tick + part) * TICK_MS);
        const drawn = Object.fromEntries(ships.entities.map((ship) => [ship.key, { ...ship }]));
        frames.push({ now: tick + part, tick: drawnTick, drawn });
      }
    }
    return frames;
  }
  return { client, view, ships, push, play, listeners };
}

describe.each(["follow", "predict", "rollback"])("in %s mode", (mode) => {
  it("draws nothing before the first state, and that state at once", () => {
    const { view, ships, push } = scene(mode);
    expect([view.update(), ships.entities]).toEqual([0, []]);
    push(500, [{ id: "a", x: 7 }]);
    expect(view.update()).toBe(500);
    expect(ships.entities).toEqual([{ key: "a", entity: { id: "a", x: 7 }, x: 7, heading: 0 }]);
  });

  it("blends between ticks, about one tick behind", () => {
    const frames = scene(mode).play(0, 120, (tick) => [{ id: "a", x: tick * 3 }]);
    for (const { now, tick, drawn } of frames.slice(8)) {
      expect(drawn.a.x).toBeCloseTo(tick * 3);
      expect(now - tick).toBeLessThan(1.2);
    }
    expect(new Set(frames.slice(8).map(({ drawn }) => drawn.a.x)).size).toBe(frames.length - 8);
  });

  it("turns the short way round", () => {
    const wrapped = (angle: number) => Math.atan2(Math.sin(angle), Math.cos(angle));
    const frames = scene(mode).play(0, 60, (tick) => [{ id: "a", x: 0, heading: wrapped(tick * 0.4) }]);
    for (const { tick, drawn } of frames) expect(wrapped(drawn.a.heading - tick * 0.4)).toBeCloseTo(0);
  });

  it.each([
    ["a moving entity", (tick: number) => tick + (tick < 30 ? 0 : 500)],
    ["one that stood still", (tick: number) => (tick < 30 ? 0 : 500)],
    ["one that has just spawned", (tick: number) => (tick < 1 ? 0 : 500)],
  ])("does not slide the teleport of %s, foreseen or not", (_, xAt) => {
    for (const corrected of [false, true]) {
      const frames = scene(mode).play(
        0,
        60,
        (tick) => [{ id: "a", x: xAt(tick) }],
        () => ({ corrected }),
      );
      expect(frames.filter(({ drawn }) => drawn.a.x > 30 && drawn.a.x < 500)).toEqual([]);
      expect(frames.at(-1)!.drawn.a.x).toBeGreaterThanOrEqual(500);
    }
  });

  it("does not slide a key that comes back, or anything when ticks restart", () => {
    const { play, push, view, ships } = scene(mode, { teleportDistance: Infinity });
    const frames = play(0, 30, (tick) => (tick === 10 ? [] : [{ id: "a", x: tick < 10 ? 0 : 90 }]));
    expect(new Set(frames.map(({ drawn }) => drawn.a?.x))).toEqual(new Set([0, undefined, 90]));
    push(0, [{ id: "a", x: 5 }]);
    expect([view.update(), ships.entities[0].x]).toEqual([0, 5]);
  });
});

/** With no speed to go by, the first move in a track is taken for a teleport. */
const BLENDS_FROM_REST = { teleportDistance: 1000 };

describe("tracks", () => {
  it("blends across the ticks that are not sent", () => {
    const frames = scene("follow", BLENDS_FROM_REST).play(
      0,
      120,
      (tick) => [{ id: "a", x: tick * 2 }],
      undefined,
      6,
    );
    for (const { tick, drawn } of frames) expect(drawn.a.x).toBeCloseTo(tick * 2);
    expect(frames.at(-1)!.tick).toBeGreaterThan(113);
  });

  it("takes teleportDistance at its word", () => {
    const xAt = (tick: number) => (tick < 10 ? 0 : tick < 20 ? 40 : 100);
    const xs = scene("follow", { teleportDistance: 50 })
      .play(0, 30, (tick) => [{ id: "a", x: xAt(tick) }])
      .map(({ drawn }) => drawn.a.x);
    expect([xs.some((x) => x > 0 && x < 40), xs.some((x) => x > 40 && x < 100)]).toEqual([true, false]);
  });

  it("reads a world that changes in place, and holds discrete numbers in time", () => {
    const core = { x: new Float32Array(2), kind: new Uint8Array(2), alive: new Set([1]) };
    const { view, push } = scene("follow", { entities: () => [] });
    const units = view.track({
      ...BLENDS_FROM_REST,
      entities: (state: typeof core) => state.alive,
      key: (entity) => entity,
      values: { x: (entity, state) => state.x[entity] },
      discrete: { kind: (entity, state) => state.kind[entity] },
    });
    for (let tick = 0; tick < 20; tick++) {
      core.x[1] = tick * 2;
      core.kind[1] = tick;
      push(tick, core as any);
      const drawnTick = view.update((tick + 0.5) * TICK_MS);
      expect(units.entities[0].x).toBeCloseTo(drawnTick * 2);
      expect(units.entities[0].kind).toBe(Math.floor(drawnTick));
    }
  });

  it("starts a late track from the present state, and stops on close", () => {
    const { view, push, listeners } = scene();
    push(9, [{ id: "a", x: 1 }]);
    const late = view.track({ entities: (state): Ship[] => state, key: (ship) => ship.id });
    view.update();
    expect(late.added.map(({ key }) => key)).toEqual(["a"]);
    view.close();
    expect(listeners.size).toBe(0);
  });

  it("names a repeated key or field, and recovers", () => {
    const { push, view, ships } = scene();
    const twin = { id: "a", x: 0 };
    expect(() => push(1, [twin, twin])).toThrow("have the key a");
    push(2, [twin]);
    view.update();
    expect(ships.entities).toHaveLength(1);
    expect(() => scene("follow", { discrete: { x: () => 0 } })).toThrow('two fields named "x"');
  });

  it("follows any spawning, removing and reordering", () => {
    const lists = fc.array(fc.shuffledSubarray([..."abcdefgh"]), { minLength: 5, maxLength: 30 });
    fc.assert(
      fc.property(lists, fc.constantFrom("follow", "rollback"), (script, mode) => {
        const { push, view, ships } = scene(mode, BLENDS_FROM_REST);
        const onStage = new Set();
        script.forEach((ids, tick) => {
          push(
            tick,
            ids.map((id) => ({ id, x: id.charCodeAt(0) * 100 + tick })),
          );
          const drawnTick = view.update((tick + 0.5) * TICK_MS);
          const floor = Math.floor(drawnTick);
          for (const ship of ships.removed) expect(onStage.delete(ship)).toBe(true);
          for (const ship of ships.added) expect(onStage.size + 1).toBe(onStage.add(ship).size);
          expect(onStage).toEqual(new Set(ships.entities));
          expect(ships.entities.map(({ key }) => key)).toEqual(script[floor]);
          for (const { entity, x } of ships.entities) {
            const stays = script[floor + 1]?.includes(entity.id);
            expect(x).toBeCloseTo(entity.id.charCodeAt(0) * 100 + (stays ? drawnTick : floor));
          }
        });
      }),
      { seed: 1 },
    );
  });
});

describe("corrections", () => {
  const shifted = (by: number) => (tick: number) => [{ id: "a", x: tick * 2 + (tick < 60 ? 0 : by) }];
  const at60 = (tick: number) => ({ corrected: tick === 60 });

  it("fades an error over about 100 ms", () => {
    const frames = scene("rollback", BLENDS_FROM_REST).play(0, 90, shifted(40), at60);
    const shown = frames.map(({ tick, drawn }) => ({ tick, share: (drawn.a.x - tick * 2) / 40 }));
    const leaps = shown.slice(1).map(({ share }, index) => share - shown[index].share);
    expect(Math.max(...leaps)).toBeLessThan(0.11);
    expect(Math.min(...leaps)).toBeGreaterThan(-1e-9);
    expect(shown.find(({ tick }) => tick > 61)!.share).toBeLessThan(0.7);
    expect(shown.find(({ tick }) => tick > 65)!.share).toBeGreaterThan(0.94);
  });

  it("does not move the picture for a correction within a tick", () => {
    const { play, push, view, ships } = scene("rollback");
    const before = play(0, 60, shifted(40)).at(-1)!;
    push(59, [{ id: "a", x: 59 * 2 + 40 }], { corrected: true });
    view.update(before.now * TICK_MS);
    expect(ships.entities[0].x).toBe(before.drawn.a.x);
    const after = play(60, 80, shifted(40));
    expect(after[4].drawn.a.x - after[4].tick * 2).toBeLessThan(20);
    expect(after.at(-1)!.drawn.a.x - after.at(-1)!.tick * 2).toBeCloseTo(40, 1);
  });

  it("adds no lag to an entity that was guessed right, though every tick is corrected", () => {
    const xAt = (tick: number) => Math.max(0, tick - 20) * 5;
    const frames = scene("rollback", BLENDS_FROM_REST).play(
      0,
      60,
      (tick) => [{ id: "a", x: xAt(tick) }],
      () => ({ corrected: true }),
    );
    for (const { tick, drawn } of frames)
      expect(Math.abs(drawn.a.x - xAt(tick))).toBeLessThan(tick < 28 ? 3.1 : 0.1);
  });

  it("fades an error by default, once the track has a speed", () => {
    const frames = scene("rollback").play(0, 90, shifted(40), at60);
    expect(
      frames.filter(({ tick, drawn }) => Math.abs(drawn.a.x - tick * 2 - 20) < 15).length,
    ).toBeGreaterThan(8);
  });

  it("does not slide a move too long for a wrong guess to explain", () => {
    const frames = scene("rollback").play(0, 90, shifted(80), at60);
    expect(frames.filter(({ drawn }) => drawn.a.x > 120 && drawn.a.x < 200)).toEqual([]);
  });

  it.each([
    ["predict", 6, 1],
    ["rollback", 0, -1],
  ])("in %s mode draws a remote entity %d ticks further back", (mode, ticksBack, sign) => {
    const both = (tick: number, other: number) => [
      { id: "me", x: tick },
      { id: "other", x: tick * other },
    ];
    const { play } = scene(mode, { remote: (ship: Ship) => ship.id !== "me" });
    const frames = play(
      10,
      90,
      (tick) => both(tick, -1),
      (tick) => ({ confirmed: { tick: tick - 6, state: both(tick - 6, 1) } }),
    );
    for (const { tick, drawn } of frames.slice(200)) {
      expect(drawn.me.x).toBeCloseTo(tick);
      expect(drawn.other.x).toBeCloseTo(sign * (tick - ticksBack), 1);
    }
  });
});
