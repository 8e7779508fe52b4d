import fc from "fast-check";
import { openReplay } from "tickwork/client";
import { createMatch, type LoadedGame, type MatchOptions } from "tickwork/testing";
import { beforeEach, describe, expect, it, onTestFinished, vi } from "vitest";
import { createInterpolator } from "../client/interpolation/index.ts";
import { mayReadArgument } from "../core/simulation/parameters.ts";
import { virtualSite } from "../runtime/fixtures/virtual-site.ts";
import { gameFrom, MODES, range } from "./fixtures/matches.ts";

/** Each event gives the game another rule to follow, so random events make a random game. */
const sourceOf = (members = "", first = "") => `export default {
  tickRate: 20,
  init: () => ({ x: 0, left: 0, until: 0, dice: 0, keys: { a: 1, b: 2 }, held: {}, online: {}, story: [] }),
  tick(state, inputs, ctx) {
    ${first}
    for (const { kind, id, from, name, data } of inputs) {
      if (kind === "input") state.held[from] = Math.min(data, (state.held[from] ?? 0) + 1);
      else state.story.push([ctx.tick, kind, id ?? from ?? name]);
      if (kind === "join") state.online[id] = true;
      if (kind !== "event") continue;
      const [rule, n] = data;
      if (rule === "count") state.left = n;
      if (rule === "wait") state.until = ctx.tick + n;
      if (rule === "roll") state.dice = 1;
      if (rule === "timer") ctx.setTimer("t" + (n % 2), ctx.now + n * 50);
      if (rule === "shout") state.shouts = n;
      if (rule === "swap") state.swaps = n;
      if (rule === "boom") throw new Error("boom");
    }
    if (state.left > 0) [state.left, state.x] = [state.left - 1, state.x + 1];
    if (state.until > 0 && ctx.time * 20 >= state.until) [state.until, state.x] = [0, state.x + 100];
    if (state.dice > 0 && ctx.random() < 0.2) [state.dice, state.x] = [0, state.x + 1000];
    if (state.shouts > 0) ctx.emit(state.shouts--);
    if (state.swaps % 2 && Object.keys(state.keys)[0] === "a") state.keys = { b: 2, a: 1 };
    for (const id in state.online) state.online[id] = ctx.isOnline(id);
    return state;
  },
  ${members}
};`;
const games = {} as Record<"sleepy" | "awake", LoadedGame<any, any, any, any>>;
beforeEach(async () => {
  games.sleepy ??= await gameFrom(sourceOf());
  games.awake ??= await gameFrom(sourceOf("", "if (ctx.tick < 0) state.x++;"));
});

async function start(game: LoadedGame<any, any, any, any>, options?: MatchOptions) {
  const match = createMatch(game, options);
  onTestFinished(() => match.close());
  const [ann, bob] = [await match.join({ id: "ann" }), await match.join({ id: "bob" })];
  await match.run(20);
  return { match, ann, bob };
}

const action = fc.record({
  who: fc.nat(1),
  what: fc.constantFrom("count", "wait", "roll", "timer", "shout", "swap", "boom", "hold", "drop", "restore"),
  n: fc.integer({ min: 1, max: 9 }),
  // An event that wakes a room runs its tick early, so one that follows within that tick is in the next.
  ticks: fc.oneof(fc.nat(3), fc.nat(90)).map((ticks) => ticks + 1),
});

describe.each(MODES)("under $mode", ({ sync, predict, mode }) => {
  it("any game has the same states, tick for tick, asleep as awake", async () => {
    await fc.assert(
      fc.asyncProperty(fc.array(action, { maxLength: 6 }), async (actions) => {
        const play = async (game: LoadedGame<any, any, any, any>) => {
          const { match, ann, bob } = await start(game, { sync, predict, graceMs: 3000 });
          for (const { who, what, n, ticks } of actions) {
            const client = [ann, bob][who];
            if (what === "drop" || what === "restore") match[what](client);
            else if (what === "hold") client.send(n);
            else client.sendEvent([what, n]);
            await match.run(ticks);
          }
          await match.run(40);
          const { tick } = match;
          for (const { status, confirmed, stats } of [ann, bob])
            if (status === "connected")
              expect([confirmed.hash, stats.desyncs]).toEqual([match.hashAt(confirmed.tick), 0]);
          return range(tick + 1)
            .slice(-600)
            .map((each) => match.hashAt(each));
        };
        expect(await play(games.sleepy)).toEqual(await play(games.awake));
      }),
      { seed: 1, numRuns: process.env.TICKWORK_FULL ? 500 : 12 },
    );
  });

  it("a room that sleeps runs nothing, sends little, and its clients keep time", async () => {
    const { match, ann } = await start(games.sleepy, { sync, predict, network: { latencyMs: 30 } });
    const [packets, tick] = [match.received(ann).length, match.tick];
    await match.run(1200);
    expect(match.received(ann).length - packets).toBeLessThanOrEqual(mode === "follow" ? 20 : 240);
    expect([match.tick - tick, ann.status]).toEqual([1200, "connected"]);
    expect(Math.abs(ann.tick - match.tick)).toBeLessThanOrEqual(3);
    await match.skip(86_400_000);
    expect(match.tick - tick).toBeCloseTo(1200 + 20 * 86_400, -1);
    ann.sendEvent(["count", 2]);
    await match.run(10);
    expect([ann.state.x, ann.confirmed.state.x, ann.stats.desyncs]).toEqual([2, 2, 0]);
  });

  it("a stalled player is found out, and times out, while the room sleeps", async () => {
    const { match, ann, bob } = await start(games.sleepy, { sync, predict });
    match.stall(bob);
    await match.run(20 * 10);
    expect([ann.state.online.bob, bob.status]).toEqual([false, "reconnecting"]);
    await match.run(20 * 5);
    expect(ann.state.story.at(-1).slice(1)).toEqual(["leave", "bob"]);
  });
});

const STAMPING = `export default { tick: (state = 0, [input], ctx) => (input?.kind === "event" ? ctx.now : state) };`;

it("gives a replay the server's clock of the tick that it shows", async () => {
  const site = virtualSite({ games: { game: await gameFrom(STAMPING) } });
  const { server } = await site.start("a");
  const ann = await site.join("ann");
  await site.run(500);
  ann.sendEvent("when");
  await site.run(500);
  const replay = await openReplay(await site.finish(server.room("game", "main").recording()), {
    trust: true,
  });
  for (let left = 100; replay.state === 0 && left > 0; left--) replay.step();
  expect([replay.serverNow(), replay.state]).toEqual([ann.state, ann.state]);
});

it("tells a page the server's clock, and again when that has been moved", async () => {
  const { match, ann } = await start(await gameFrom(STAMPING), { network: { latencyMs: 200 } });
  await match.skip(3_600_000);
  const late = await match.join();
  await match.run(120);
  const [sentAtMs, lateAtMs] = [ann.serverNow(), late.serverNow()];
  ann.sendEvent("when");
  await match.run(60);
  expect(Math.abs(match.state - (sentAtMs + ann.stats.rttMs / 2))).toBeLessThan(40);
  expect(Math.abs(lateAtMs - sentAtMs)).toBeLessThan(20);
});

it("runs an event's tick at once, and pings between slow ticks", async () => {
  const game = await gameFrom(sourceOf().replace("tickRate: 20", "tickRate: 0.1"));
  const site = virtualSite({ games: { game } });
  await site.start("a");
  await site.run(8000);
  const ann = await site.join("ann");
  const statuses: string[] = [];
  ann.on("status", (status: string) => statuses.push(status));
  await site.run(32_000);
  ann.sendEvent(["count", 1]);
  await site.run(20);
  expect([ann.state.x, statuses]).toEqual([1, []]);
});

describe("the tick after a move", () => {
  const gameThat = (afterMove: string) =>
    gameFrom(`export default {
      init: () => ({ moves: 0, seen: 0, list: [1] }),
      tick(state, inputs, ctx) {
        if (inputs.some(({ kind }) => kind === "event")) state.moves++;
        else if (state.moves > state.seen) { ${afterMove} }
        return state;
      },
    };`);
  const move = async (afterMove: string, options?: MatchOptions) => {
    const { match, ann } = await start(await gameThat(afterMove), options);
    ann.sendEvent("move");
    await match.run(10);
    return match;
  };

  it("costs no turn if it would do nothing", async () => {
    const onTick = vi.fn();
    const site = virtualSite({ games: { game: await gameThat("") }, onTick });
    await site.start("a");
    const ann = await site.join("ann");
    await site.run(1000);
    onTick.mockClear();
    ann.sendEvent("move");
    await site.run(1000);
    expect([ann.state.moves, onTick.mock.calls.length]).toEqual([1, 1]);
  });

  it("does what it does once, though it was tried ahead", async () => {
    const { state } = await move("state.seen++; state.list.push(2);");
    expect(state).toEqual({ moves: 1, seen: 1, list: [1, 2] });
  });

  it("is not held against the move if it never returns", async () => {
    const { state, faults } = await move("for (;;);", { stuckMs: 150 });
    expect([state.moves, faults.at(-1)?.code, faults.some(({ sender }) => sender)]).toEqual([
      1,
      "room-stopped",
      false,
    ]);
  });
});

it("writes nothing while it sleeps, and another node goes on from the tick that it had reached", async () => {
  const site = virtualSite({ games: { game: games.sleepy } });
  const first = await site.start("a");
  const ann = await site.join("ann");
  await site.run(1000);
  const records = async () => (await site.store.readLog({ game: "game", key: "main" }))?.length;
  const before = await records();
  await site.run(60_000);
  expect(await records()).toBe(before);
  await site.start("b");
  await first.stop();
  ann.sendEvent(["count", 1]);
  await site.run(2000);
  expect(ann.state.story.at(-1)[0]).toBeGreaterThan(1220);
});

it("sends a player nothing for ticks that change only what it cannot see", async () => {
  const game = await gameFrom(sourceOf("view: (state, id) => (id === 'ann' ? state.x : 0)"));
  const heardByBob = async (ticks: number) => {
    const { match, ann, bob } = await start(game);
    ann.sendEvent(["count", ticks]);
    await match.run(200);
    expect(ann.state).toBe(ticks);
    return match.received(bob);
  };
  expect(await heardByBob(150)).toEqual(await heardByBob(0));
});

it("stays awake for a view that reads the tick", async () => {
  const { match, ann } = await start(await gameFrom(sourceOf("view: (state, id, tick = 0) => tick")));
  await match.run(50);
  expect(ann.state).toBe(match.tick);
});

it.each([
  ["({ seats, ...shown }, id) => shown", false],
  ["({ ...shown }, ...[id, tick]) => tick", true],
  ["(state, id) => state[id]", false],
  ["state => state", false],
  ["({ view({ a, b: [c] }, id) { return f(a) } }).view", false],
  ["(state, id, tick) => tick", true],
  ["(state, id, tick = 0) => tick", true],
  ["(...all) => all[2]", true],
  ["(function (state) { return arguments[2] })", true],
  ["((state, id, tick = 0) => tick).bind(null)", true],
])("knows whether %s may read a third argument", (source, may) => {
  expect(mayReadArgument(new Function(`return ${source}`)(), 2)).toBe(may);
});

it("draws a move that follows a silence at once, and as smoothly as any", async () => {
  const { match, ann } = await start(games.sleepy, { network: { latencyMs: 30 } });
  const view = createInterpolator<any>(ann);
  const track = view.track({
    entities: (state) => [state],
    key: () => 0,
    teleportDistance: 50,
    values: { x: ({ x }) => x },
  });
  const drawn: number[] = [];
  const ticks: number[] = [];
  for (const tick of range(130)) {
    if (tick === 100) ann.sendEvent(["count", 10]);
    await match.run(1);
    ticks.push(view.update());
    if (tick >= 100) drawn.push(track.entities[0].x);
  }
  const steps = drawn.slice(1).map((x, at) => x - drawn[at]);
  expect([drawn[0], drawn.at(-1), drawn[4] > 0]).toEqual([0, 10, true]);
  expect(Math.max(...steps)).toBeLessThan(1.3);
  expect(ticks[99] - ticks[9]).toBeCloseTo(90, -1);
});
