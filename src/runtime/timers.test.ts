import { createMatch, type LoadedGame, type MatchOptions } from "tickwork/testing";
import { beforeEach, describe, expect, it, onTestFinished } from "vitest";
import { gameFrom, MODES } from "../host/fixtures/matches.ts";
import { virtualSite } from "./fixtures/virtual-site.ts";

const DAY = 86_400_000;
const SOURCE = `export default {
  tickRate: 20,
  init: () => ({ fired: [], set: {}, online: {}, now: 0 }),
  tick(state, inputs, ctx) {
    for (const { kind, id, name, data } of inputs) {
      if (ctx.now < state.now) throw new Error("the clock went back");
      state.now = ctx.now;
      if (kind === "join") state.online[id] = true;
      if (kind === "timer" && name === "boom") throw new Error("boom");
      if (kind === "timer") {
        state.fired.push(name);
        ctx.report({ name, lateMs: ctx.now - state.set[name] });
      }
      for (const [name, ms] of Object.entries(data?.set ?? {})) ctx.setTimer(name, (state.set[name] = ctx.now + ms));
      if (data?.clear) ctx.clearTimer(data.clear);
      if (data?.raw) ctx.setTimer(...data.raw);
    }
    for (const id in state.online) state.online[id] = ctx.isOnline(id);
    return state;
  },
};`;
let game: LoadedGame<any>;
beforeEach(async () => {
  game ??= await gameFrom(SOURCE);
});

async function start(options?: MatchOptions) {
  const match = createMatch<any, unknown, any>(game, options);
  onTestFinished(() => match.close());
  const [ann, bob] = [await match.join({ id: "ann" }), await match.join({ id: "bob" })];
  await match.run(10);
  return { match, ann, bob };
}

describe.each(MODES)("time under $mode", ({ sync, predict }) => {
  const network = { latencyMs: 30 };

  it("fires each timer once, in order and on time, and not one that is replaced or cleared", async () => {
    const { match, ann, bob } = await start({ sync, predict, network });
    ann.sendEvent({ set: { late: 3 * DAY, soon: 1000, moved: 500, gone: 700, past: -5 } });
    ann.sendEvent({ set: { moved: DAY }, clear: "gone" });
    await match.skip(4 * DAY);
    expect(match.state.fired).toEqual(["past", "soon", "moved", "late"]);
    for (const { lateMs } of match.reports as any[]) expect(lateMs >= 0 && lateMs <= 60).toBe(true);
    expect([bob.state, bob.status, bob.stats.desyncs, match.faults]).toEqual([
      match.state,
      "connected",
      0,
      [],
    ]);
  });

  it("fires a timer while only a spectator is there", async () => {
    const { match, ann, bob } = await start({ sync, predict, network });
    const eve = await match.join({ spectate: true });
    ann.sendEvent({ set: { flag: 3000 } });
    await Promise.all([ann.leave(), bob.leave(), match.run(80)]);
    expect([match.state.fired, eve.state.fired]).toEqual([["flag"], ["flag"]]);
    expect((match.reports[0] as any).lateMs).toBeLessThanOrEqual(100);
  });

  it("predicts the clock", async () => {
    const { match, ann } = await start({ sync, predict, network });
    const seen = new Set<number>();
    ann.on("state", ({ set }) => set.a && seen.add(set.a));
    ann.sendEvent({ set: { a: DAY } });
    await match.run(20);
    expect([...seen]).toEqual([match.state.set.a]);
    expect(match.state.now).toBeGreaterThan(Date.UTC(2030, 0, 1));
  });

  it("tells the game and its other players who is online", async () => {
    const { match, ann, bob } = await start({ sync, predict, network, graceMs: DAY });
    const expectBob = (isOnline: boolean) =>
      expect([match.state.online, ann.state.online]).toEqual(Array(2).fill({ ann: true, bob: isOnline }));
    expectBob(true);
    match.drop(bob);
    await match.run(10);
    expectBob(false);
    match.restore(bob);
    await match.run(10);
    expectBob(true);
    match.stall(bob);
    await match.skip(DAY - 60_000);
    expectBob(false);
    const before = match.state.now;
    await match.skip(120_000);
    // Its leave has come, at the end of the grace time.
    expect(Math.round((match.state.now - before) / DAY)).toBe(1);
    expectBob(false);
  });
});

describe("a timer", () => {
  it.each([
    [["a", "5"], /setTimer\("a", atMs\) needs a finite number .* it got a string/],
    [["a"], /it got undefined/],
    [[7, 5], /setTimer needs a name first/],
    [["x".repeat(201), 5], /up to 200 characters/],
  ])("set with %j fails that event, and says why", async (raw, message) => {
    const { match, ann } = await start();
    ann.sendEvent({ raw });
    await match.run(2);
    expect(match.faults).toMatchObject(
      [{ code: "bad-timer", sender: "ann", message }].map((fault) => ({
        ...fault,
        message: expect.stringMatching(message),
      })),
    );
  });

  it("is seen by a spectator of an empty room, though no update is due in its tick", async () => {
    const match = createMatch<any, unknown, any>(
      await gameFrom(SOURCE.replace("init:", "sendRate: 1, init:")),
    );
    onTestFinished(() => match.close());
    const [ann, eve] = [await match.join(), await match.join({ spectate: true })];
    ann.sendEvent({ set: { flag: 1000 } });
    await Promise.all([ann.leave(), match.run(40)]);
    expect([eve.state.fired, eve.state, eve.status]).toEqual([["flag"], match.state, "connected"]);
  });

  it("past the limit fails the event that set it, and no other", async () => {
    const { match, ann, bob } = await start({ limits: { timersPerRoom: 2 } });
    ann.sendEvent({ set: { a: 500, b: 600 } });
    await match.run(2);
    ann.sendEvent({ set: { c: 100 } });
    bob.sendEvent({ set: { a: 700 } });
    await match.run(30);
    expect(match.faults).toMatchObject([{ code: "too-many-timers", sender: "ann" }]);
    expect([match.state.fired, match.state.set.c]).toEqual([["b", "a"], undefined]);
  });

  it("that is always due runs an empty room no faster than its rate", async () => {
    const match = createMatch(
      await gameFrom(
        `export default { init: () => 0, tick: (n, _, ctx) => (ctx.setTimer("again", 0), n + 1) };`,
      ),
    );
    onTestFinished(() => match.close());
    await (await match.join()).leave();
    await match.run(60);
    expect(match.tick).toBeGreaterThan(55);
    expect(match.tick).toBeLessThan(63);
  });
});

describe("with nobody connected", () => {
  async function leaveWith(set: object, options = {}) {
    const heard: any[] = [];
    const site = virtualSite({
      games: { game },
      graceMs: 0,
      hooks: {
        onReport: ({ data }) => void heard.push(data),
        onMatchEnd: () => void heard.push({ name: "the end" }),
      },
      ...options,
    });
    const first = await site.start("a");
    const ann = await site.join("ann");
    ann.sendEvent({ set });
    await site.finish(ann.leave());
    return { site, first, heard, names: () => heard.map(({ name }) => name) };
  }

  it("fires out of memory, puts off the empty timeout, and lets the room go again", async () => {
    const { site, first, heard, names } = await leaveWith({ a: 45_000, b: 60_000 }, { emptyTimeoutMs: 5000 });
    const inMemory = () => first.server.rooms().length;
    await site.run(35_000);
    expect([inMemory(), names()]).toEqual([0, []]);
    await site.run(15_000);
    expect([inMemory(), names()]).toEqual([0, ["a"]]);
    await site.run(13_000);
    expect(names()).toEqual(["a", "b"]);
    await site.run(5000);
    expect(names()).toEqual(["a", "b", "the end"]);
    expect(Math.max(heard[0].lateMs, heard[1].lateMs)).toBeLessThan(100);
  });

  it("keeps a room on its old code, if the new code would fail on it", async () => {
    const { site, first, names } = await leaveWith({ a: 10_000 });
    await first.stop();
    const broken = await gameFrom(
      `export default { tick: (state, inputs) => (inputs[0]?.kind === "timer" ? state.no.such : state) };`,
    );
    await site.start("b", { games: { game: broken } });
    await site.run(12_000);
    expect([names(), site.log.join()]).toEqual([["a"], expect.stringContaining('fails on the timer "a"')]);
  });

  it.each(["kill", "stop"] as const)(
    "fires once on another node after a %s, even one that throws",
    async (how) => {
      const { site, first, names } = await leaveWith({ boom: 300, a: 500, b: 2000, c: 12_000 });
      await site.run(1000);
      await first[how]();
      await site.run(2000);
      await site.start("b");
      await site.run(12_000);
      expect(names()).toEqual(["a", "b", "c"]);
      expect(site.log.filter((line) => line.includes("boom"))).toHaveLength(1);
    },
  );
});
