import { describe, expect, it } from "vitest";
import { readRecording } from "../../../core/journal/recording.ts";
import { loadRoom, loadWorld, openPage } from "../../../game/history/fixtures/range.ts";
import { gameFrom } from "../../../host/fixtures/matches.ts";
import { Debugger } from "../../../runtime/debugger.ts";
import { virtualSite } from "../../../runtime/fixtures/virtual-site.ts";
import { exportLive } from "../../../runtime/maintenance/recordings.ts";
import { KnownRooms } from "../known-rooms.ts";
import { Activities } from "./activities.ts";
import { compareRewind } from "./compare-rewind.ts";
import { tavernSource } from "./fixtures/tavern.ts";
import { Spans } from "./spans.ts";

let tavern: ReturnType<typeof gameFrom> | undefined;
const loadTavern = () => (tavern ??= gameFrom(tavernSource()));

async function watch({ game = undefined, ...options }: any = {}) {
  const site = virtualSite({ games: { game: game ?? (await loadTavern()) }, ...options });
  const { runtime } = await site.start("a", { createRunner: undefined });
  const debug = new Debugger(runtime);
  const rooms = new KnownRooms(runtime, debug);
  const activities = new Activities(debug, rooms);
  const ann = await site.join("ann");
  const [{ id }] = runtime.rooms();
  await site.run(200);
  const view = (tab, tick?: number): any => activities.of(id).view(tab, tick);
  /** Returns a tick after the event's. */
  const send = async (event) => {
    ann.sendEvent(event);
    await site.run(100);
    return view(undefined).tick;
  };
  return { ...site, runtime, rooms, activities, id, ann, view, send };
}

it("shows the timers that were pending at each tick, and what became of the others", async () => {
  const { view, send, run } = await watch();
  expect(view(undefined).tabs).toEqual(["Sleep"]);
  const names = (tick?: number) => view("Timers", tick).timers.open.map(({ value }) => value.name);
  const one = await send({ set: "late", inMs: 9000 });
  const two = await send({ set: "soon", inMs: 500 });
  await send({ set: "late", inMs: 8000 });
  await send({ set: "bomb", inMs: 500 });
  await run(1000);
  await send({ clear: "late" });
  expect([names(0), names(one), names(two), names()]).toEqual([[], ["late"], ["soon", "late"], []]);
  const { open, closed } = view("Timers", two).timers;
  expect(open.map(({ value, from, end }) => [value.dueAtMs - from.atMs, end])).toEqual([
    [500, undefined],
    [9000, undefined],
  ]);
  expect(closed).toEqual([]);
  expect(view("Timers").timers.closed.map(({ value, end }) => `${value.name} ${end}`)).toEqual([
    "late cleared",
    "bomb threw",
    "soon fired",
  ]);
  // A tick that was slept through has its own time.
  expect(view("Timers", one).nowMs - view("Timers", one - 3).nowMs).toBe(50);
});

it("follows a room out of memory and back", async () => {
  const { view, send, run, ann, runtime } = await watch();
  await send({ set: "dawn", inMs: 40_000 });
  ann.leave();
  await run(31_000);
  expect(runtime.rooms()).toEqual([]);
  expect(view("Sleep").sleep).toMatchObject({ state: "empty", nextTimer: { name: "dawn" } });
  await run(10_000);
  expect(view("Timers").timers).toMatchObject({ open: [], closed: [{ end: "fired" }], isPartial: false });
});

it("keeps the activity of each room that is listed, however long ago it was opened, and of no other", async () => {
  const { runtime, rooms, activities, id, finish } = await watch();
  const room = (key: string) => runtime.services.server.room("game", key);
  const ids: string[] = [];
  for (let count = 0; count < 50; count++) {
    await finish(room("short").create());
    ids.push(runtime.game("game").rooms.get("short")!.id);
    await finish(room("short").end());
  }
  await finish(room("main").end());
  await finish(room("next").create());
  const listed = rooms.former.map((each) => each.id);
  expect(listed).toEqual([id, ...ids.slice(1).reverse()]);
  expect(listed.map((each) => activities.of(each).tap.roomId)).toEqual(listed);
  expect(() => activities.of(ids[0])).toThrow("no longer have this room");
});

it("shows each request with its data, its reply and its time", async () => {
  const requests = {
    buy: ({ item }) => new Promise((resolve) => site.loop.clock.setTimer(400, () => resolve({ got: item }))),
    sell: () => Promise.reject(new Error("No buyers")),
    hang: () => new Promise(() => {}),
  };
  const site = await watch({ requests });
  const { view, send, run, join } = site;
  const asked = await send({ ask: "buy", data: { item: "ale" } });
  await run(500);
  await send({ ask: "sell", data: 1 });
  (await join("bob")).sendEvent({ go: "cellar" });
  await run(500);
  await send({ ask: "hang", data: null });
  expect(view("Sleep").sleep.requestCount).toBe(1);
  await send({ end: true });
  expect(view("Requests", asked).requests).toMatchObject({
    open: [{ value: { name: "buy", data: '{"item":"ale"}' } }],
    closed: [],
  });
  const { open, closed } = view("Requests").requests;
  expect([open, closed]).toMatchObject([
    [],
    [
      { value: { name: "hang" }, end: { state: "dropped" } },
      { value: { name: "transfer", peer: "bob" }, end: { state: "moved" } },
      { value: { name: "sell", data: "1" }, end: { state: "failed", text: "No buyers" } },
      { value: { name: "buy" }, end: { state: "answered", text: '{"got":"ale"}' } },
    ],
  ]);
  expect(closed[3].to.atMs - closed[3].from.atMs).toBeGreaterThanOrEqual(400);
  expect(closed[3].to.atMs - closed[3].from.atMs).toBeLessThan(500);
});

it("shows each profile as it was at a tick, and as its player's leave saved it", async () => {
  const { view, send, run, ann, join } = await watch({ profile: "hero" });
  const held = (tick?: number) => view("Profiles", tick).profiles.open.map(({ value }) => value);
  const before = await send({ mode: "farewell" });
  const after = await send({ save: { gold: 3 } });
  ann.leave();
  await run(200);
  expect([held(before), held(after), held()]).toEqual([
    [{ player: "ann", json: undefined, isSaved: false }],
    [{ player: "ann", json: '{"gold":3}', isSaved: true }],
    [],
  ]);
  expect(view("Profiles").profiles.closed).toMatchObject([{ value: { json: '{"hasLeft":true}' } }]);
  await join("ann");
  expect(held()).toEqual([{ player: "ann", json: '{"hasLeft":true}', isSaved: false }]);
});

describe("sleep", () => {
  it("goes on while the room is measured, and has its start and its end", async () => {
    const { view, send, run, runtime, id } = await watch();
    const tick = await send({ set: "bell", inMs: 1500 });
    const { since } = view("Sleep").sleep;
    for (let polls = 0; polls < 3; polls++) {
      const { sleep } = (await runtime.services.runner.measure(id, -1))!;
      expect(sleep).toEqual({ sinceMs: since.atMs, timerAtMs: since.atMs + 1500 });
      await run(300);
    }
    expect(view("Sleep").sleep).toMatchObject({ state: "asleep", since });
    await run(1000);
    expect(view("Sleep").sleep.sleeps.closed).toMatchObject([
      { from: since, to: { tick: since.tick + 90 }, end: { cause: "the timer bell" } },
      { end: { cause: "an event from", player: "ann" } },
    ]);
    expect(view("Sleep", tick).sleep).toMatchObject({ state: "asleep", since, nextTimer: { name: "bell" } });
    expect((await runtime.services.runner.measure(id, -1))!.samples).toMatchObject([
      { tick: since.tick + 90 },
    ]);
  });

  it("says what kept the room awake at each tick", async () => {
    const { view, send } = await watch();
    const ticks = [];
    for (const mode of ["count", "clock", "shout", ""]) ticks.push(await send({ mode }));
    const states = ticks.map((tick) => view("Sleep", tick).sleep);
    expect(states.map(({ state }) => state)).toEqual(["state", "time", "emitted", "asleep"]);
    expect(states[2].since).toEqual(states[0].since);
    expect(view("Sleep", states[0].since.tick).sleep.state).toBe("entry");
    const viewed = await watch({ game: await gameFrom(tavernSource("view: (state, id, tick) => state,")) });
    expect(viewed.view("Sleep").sleep.state).toBe("view");
  });
});

describe.each([
  { kind: "room", load: loadRoom, path: /^#\d$/ },
  { kind: "world", load: () => loadWorld('sync: "state"'), path: /^#0.Transform2d$/ },
])("a shot in a $kind", ({ load, path }) => {
  it("has what its page drew beside what the server gave the game", async () => {
    const game = await load();
    const { ann, view, run, finish, loop, runtime, id } = await watch({ game });
    ann.route.conditions = { latencyMs: 30 };
    await run(1000);
    const page = openPage(ann);
    const shootAfter = async (stallMs: number) => {
      for (let frames = 0; frames < 20; frames++) {
        await run(16);
        page.view.update(loop.clock.now());
      }
      const [aim, drawnTick] = [page.aim(), page.view.remoteTick];
      await run(stallMs);
      page.shoot(aim);
      await run(200);
      const [{ value, from }] = view("Rewinds").rewinds.closed;
      const { segments } = readRecording(await finish(exportLive(runtime.services.node, id)));
      const compared = compareRewind(segments, new Map([[game.bundle.hash, game.game]]), from.tick, value);
      const place = compared.places.find(
        ({ seen }) => Math.hypot(seen![0] - aim.x, seen![1] - aim.y) < 0.01,
      )!;
      expect(place.path).toMatch(path);
      expect(value.seenTick).toBeCloseTo(drawnTick, 1);
      expect(place.present).not.toEqual(place.rewound);
      return { ...value, place, differs: compared.fields.some(({ differs }) => differs) };
    };
    const honest = await shootAfter(0);
    expect(honest).toMatchObject({ sender: "ann", limit: undefined, differs: false });
    expect(honest.rewoundTick).toBe(honest.seenTick);
    // Further back than the history of the shot's tick goes.
    const stalled = await shootAfter(700);
    expect(stalled).toMatchObject({ limit: "link", differs: true });
    expect(stalled.rewoundTick - stalled.seenTick).toBeGreaterThan(30);
    const [second, first] = view("Rewinds").rewinds.closed;
    expect(view("Rewinds", first.from.tick).rewinds).toMatchObject({
      closed: [first],
      nextTick: second.from.tick,
    });
  });
});

it("lists a held input only in the ticks that call seenBy, with the value that the game got", async () => {
  const game = await gameFrom(`export default {
    maxRewindMs: 50,
    init: () => ({ x: 0, got: [] }),
    history: ({ x }) => ({ x, y: 0 }),
    tick(state, inputs, ctx) {
      for (const input of inputs)
        if (input.kind === "input" && ctx.tick % 10 === 0) state.got.push([ctx.seenBy(input), ctx.seenBy(input)][0].x);
      state.x = ctx.tick;
      return state;
    },
  };`);
  const { ann, view, run, finish, runtime, id } = await watch({ game });
  ann.route.conditions = { latencyMs: 100 };
  await run(1000);
  ann.send({ isFiring: true });
  await run(700);
  const shots = view("Rewinds").rewinds.closed.slice(0, 3);
  const { segments } = readRecording(await finish(exportLive(runtime.services.node, id)));
  await run(200);
  expect(shots.map(({ from }) => shots[0].from.tick - from.tick)).toEqual([0, 10, 20]);
  for (const { value, from } of shots) {
    expect(value).toMatchObject({ kind: "input", limit: "maxRewindMs", rewoundTick: from.tick - 3 });
    expect(from.tick - value.seenTick).toBe(shots[0].from.tick - shots[0].value.seenTick);
    const [place] = compareRewind(
      segments,
      new Map([[game.bundle.hash, game.game]]),
      from.tick,
      value,
    ).places;
    expect(place).toMatchObject({ seen: [value.seenTick, 0], present: [from.tick - 1, 0] });
    expect(ann.state.got).toContain(place.rewound![0]);
  }
  // A page that was ahead drew a prediction, which no log has.
  const { tick } = shots[0].from;
  const ahead = { seenTick: tick + 2, rewoundTick: tick - 1 };
  expect(compareRewind(segments, new Map([[game.bundle.hash, game.game]]), tick, ahead).hasSeen).toBe(false);
});

it("forgets the oldest spans, and says for which ticks it has", () => {
  const spans = new Spans<string, null>(-1);
  for (let tick = 0; tick < 100; tick++) {
    spans.close("key", null, { tick, atMs: 0 });
    spans.open("key", "x".repeat(50_000), { tick, atMs: 0 });
  }
  expect([10, 90].map((tick) => spans.view(tick))).toMatchObject([
    { openCount: 0, isPartial: true },
    { openCount: 1, isPartial: false },
  ]);
});

it("names the worker that runs a room", async () => {
  const site = virtualSite({ games: { game: await loadTavern() } });
  const { runtime } = await site.start("a");
  await Promise.all([site.join("ann"), site.join("bob", "other")]);
  const measured = await site.finish(runtime.services.runner.measure(runtime.rooms()[0].id, -1));
  expect(measured?.worker).toMatchObject({ kind: "light", roomCount: 2 });
});
