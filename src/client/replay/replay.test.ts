import { createInterpolator, inspectReplay, openReplay } from "tickwork/client";
import { afterEach, describe, expect, it, vi } from "vitest";
import { recordGame } from "../../core/journal/fixtures/record-game.ts";
import { recordSample } from "../../core/journal/fixtures/recordings.ts";
import { encodeReplayFile } from "../../core/journal/replay-file.ts";
import type { Entry } from "../../core/simulation/frame.ts";
import { frameOf, loadYard } from "../../game/physics/fixtures/yard.ts";
import { gameFrom } from "../../host/fixtures/matches.ts";
import { loadGame } from "../../tools/bundle/load-game.ts";

const room = await recordSample("room");
const world = await recordSample("world");
const trust = true;
const joins: Entry[] = ["ann", "bob"].map((id) => ({ kind: "join", id }));

afterEach(() => void vi.useRealTimers());

describe("consent", () => {
  const codes = room.file.manifest.codes.map((code) => ({
    ...code,
    bundle: { ...code.bundle, code: `(globalThis.replayHasRun = true, ${code.bundle.code})` },
  }));

  it("is needed before any of a file's code is evaluated", async () => {
    const bytes = encodeReplayFile({ ...room.file, manifest: { codes } });
    const decline = vi.fn(async () => false);
    expect((await inspectReplay(new Blob([bytes]))).lastTick).toBe(999);
    for (const options of [undefined, { trust: decline }, { trust: "false" as any }])
      await expect(openReplay(bytes, options)).rejects.toMatchObject({ code: "untrusted-code" });
    expect(decline).toHaveBeenCalledWith(expect.objectContaining({ lastTick: 999 }));
    expect(globalThis).not.toHaveProperty("replayHasRun");
    await openReplay(new Response(bytes), { trust: () => true });
    expect(globalThis).toHaveProperty("replayHasRun");
  });
});

it.each([
  ["a URL", "/game.replay", "fetch it first"],
  ["a failed response", new Response("No", { status: 404 }), "answered 404"],
])("says what is wrong with %s", (_, source, message) =>
  expect(openReplay(source as any, { trust })).rejects.toThrow(message),
);

describe.each(Object.entries({ room, world }))("a replay of a %s", (_, { bytes, hashes }) => {
  it("plays at its speed, pauses, and stops at the end", async () => {
    const replay = await openReplay(bytes, { trust });
    vi.useFakeTimers();
    const { tickRate } = replay;
    expect([replay.tick, replay.isPlaying]).toEqual([0, false]);
    replay.play();
    vi.advanceTimersByTime(1000);
    expect(replay.tick).toBe(tickRate);
    replay.speed = 4;
    vi.advanceTimersByTime(1000);
    expect(replay.tick).toBe(5 * tickRate);
    replay.pause();
    vi.advanceTimersByTime(1000);
    expect(replay.confirmed).toMatchObject({ tick: 5 * tickRate, hash: hashes[5 * tickRate] });
    replay.play();
    vi.advanceTimersByTime(60_000);
    expect([replay.isPlaying, replay.confirmed.hash, replay.stats.desyncs]).toEqual([false, hashes[999], 0]);
    expect(vi.getTimerCount()).toBe(0);
    replay.play();
    expect([replay.tick, replay.isPlaying]).toEqual([0, true]);
    replay.leave();
    expect([replay.status, vi.getTimerCount()]).toEqual(["closed", 0]);
    expect(() => Object.assign(replay, { speed: 0 })).toThrow(/above 0/);
  });

  it("fires each event once as it plays, with the state of its tick, and none as it seeks", async () => {
    const replay = await openReplay(bytes, { trust });
    const heard: number[][] = [];
    replay.on("event", (_, { tick }) => heard.push([tick, replay.tick]));
    replay.seek(780);
    replay.step(45);
    expect(heard).toEqual([
      [795, 795],
      [820, 820],
    ]);
    replay.seek(1e9);
    replay.step(-900);
    expect(replay.confirmed).toMatchObject({ tick: 99, hash: hashes[99] });
  });
});

it("keeps a world's Core across seeks", async () => {
  const replay = await openReplay(world.bytes, { trust });
  const core = replay.state;
  for (const tick of [700, 5]) replay.seek(tick);
  expect(replay.state).toBe(core);
});

it("shows one player's view and private events", async () => {
  const loaded = await gameFrom(`export default {
    init: () => ({ hands: { ann: 0, bob: 0 } }),
    tick(state, _, ctx) {
      for (const id of ["ann", "bob"]) ctx.emitTo(id, [id, ++state.hands[id]]);
      ctx.report("for the server");
      return state;
    },
    view: (state, id) => ({ hand: state.hands[id] ?? null }),
  };`);
  const { bytes } = recordGame([{ loaded, ticks: 700 }], (tick) => (tick === 2 ? joins : []));
  const replay = await openReplay(bytes, { trust, viewer: "bob" });
  const events: unknown[] = [];
  replay.on("event", (event) => events.push(event));
  expect([replay.id, replay.state]).toEqual(["bob", { hand: null }]);
  replay.seek(650);
  replay.seek(8);
  replay.step();
  expect([replay.state, events]).toEqual([{ hand: 10 }, [["bob", 10]]]);
  await expect(openReplay(bytes, { trust, viewer: "cy" })).rejects.toMatchObject({ code: "no-such-player" });
});

it("hides from a viewer what a world hid, through seeks", async () => {
  const loaded = await loadGame<any>(new URL("../../game/world/fixtures/secretive.ts", import.meta.url));
  const fire: Entry = { kind: "event", id: "ann", data: ["Fire", { angle: 1 }] };
  const { bytes } = recordGame([{ loaded, ticks: 700 }], (tick) =>
    tick === 0 ? joins : tick % 10 ? [] : [fire],
  );
  const [ann, bob] = await Promise.all(
    ["ann", "bob"].map((viewer) => openReplay<any>(bytes, { trust, viewer })),
  );
  for (const tick of [655, 35, 300]) {
    for (const replay of [ann, bob]) replay.seek(tick);
    expect([ann, bob].map(({ state }: any) => state.Player.shots[0])).toEqual([Math.floor(tick / 10), 0]);
  }
  expect([ann.slot, bob.slot]).toEqual([0, 1]);
});

it("plays a world with physics, given Rapier", async () => {
  const loaded = await loadYard("physics2d");
  const { bytes, hashes } = recordGame([{ loaded, ticks: 130 }], (tick) => [...frameOf(tick).entries]);
  await expect(openReplay(bytes, { trust })).rejects.toThrow(/Pass rapier/);
  const replay = await openReplay(bytes, {
    trust,
    rapier: await import("@dimforge/rapier2d-deterministic-compat"),
  });
  for (const tick of [125, 70, 129]) {
    replay.seek(tick);
    expect(replay.confirmed.hash).toBe(hashes[tick]);
  }
  replay.leave();
});

it("stops where the game throws, and goes on once it is moved", async () => {
  const loaded = await gameFrom("export default { tick: (_, __, ctx) => ctx.tick };");
  const { file } = recordGame([{ loaded, ticks: 100 }], () => []);
  const { bundle } = file.manifest.codes[0];
  bundle.code = bundle.code.replace("ctx.tick", "ctx.tick === 70 ? null.x : ctx.tick + (ctx.tick === 59)");
  const replay = await openReplay(encodeReplayFile(file), { trust });
  const desyncs: string[] = [];
  replay.on("desync", (report) => desyncs.push(report));
  replay.step(90);
  expect([replay.status, replay.error?.code, replay.tick]).toEqual(["stopped", "diverged", 69]);
  expect(desyncs).toEqual([expect.stringContaining("tick 59")]);
  replay.seek(3);
  expect([replay.status, replay.state]).toEqual(["connected", 3]);
});

it("is drawn smoothly by an interpolator at any speed, and without sliding across a seek", async () => {
  const loaded = await gameFrom("export default { tick: (_, __, ctx) => [{ id: 1, x: ctx.tick }] };");
  const replay = await openReplay<{ id: number; x: number }[]>(
    recordGame([{ loaded, ticks: 900 }], () => []).bytes,
    { trust },
  );
  vi.useFakeTimers();
  const interpolator = createInterpolator(replay);
  const dots = interpolator.track({
    entities: (state) => state,
    key: ({ id }) => id,
    values: { x: ({ x }) => x },
  });
  const drawnAfter = (ms: number) => {
    vi.advanceTimersByTime(ms);
    interpolator.update();
    return dots.entities[0].x;
  };
  replay.play();
  for (const speed of [0.25, 3]) {
    replay.speed = speed;
    const drawn = Array.from({ length: 200 }, () => drawnAfter(10)).slice(150);
    for (const [index, x] of drawn.slice(1).entries())
      expect((x - drawn[index]) / (0.6 * speed)).toBeCloseTo(1, 0.7);
  }
  replay.pause();
  replay.seek(800);
  expect(drawnAfter(10)).toBe(800);
});
