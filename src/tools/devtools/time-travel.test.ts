import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, it } from "vitest";
import { openRecordedGames } from "../../adapters/node/loader/recorded-games.ts";
import { readRecording } from "../../core/journal/recording.ts";
import { ReplayCursor } from "../../core/journal/replay-cursor.ts";
import { verify } from "../../core/journal/verification.ts";
import { gameFrom } from "../../host/fixtures/matches.ts";
import { Debugger } from "../../runtime/debugger.ts";
import { hosted } from "../../runtime/fixtures/hosted.ts";
import { virtualSite } from "../../runtime/fixtures/virtual-site.ts";
import { exportLive } from "../../runtime/maintenance/recordings.ts";
import { LocalRunner } from "../../runtime/runner/local-runner.ts";
import { KnownRooms } from "./known-rooms.ts";
import { TimeTravel } from "./time-travel.ts";

const PARTS = { coin: "state.score -= 5", each: "", join: "", leave: "", held: "", members: "" };

const gameWith = (parts: Partial<typeof PARTS>) => {
  const { coin, each, join, leave, held, members } = { ...PARTS, ...parts };
  return gameFrom(`export default {
    ${members}
    init: () => ({ score: 11 }),
    tick(state, inputs, ctx) {
      for (const { kind, id, data } of inputs) {
        if (kind === "join") { ${join} }
        if (kind === "leave") { ${leave} }
        if (kind === "input") { ${held} }
        if (kind === "timer") state.score += 1000;
        if (data === "coin") { ${coin} }
        if (data === "end") ctx.end(null);
      }
      ${each};
      return state;
    },
  };`);
};

/** With `"open"`, it does not wait for a join that the game cannot take. */
async function start(parts: Partial<typeof PARTS> = {}, entry: "join" | "open" = "join") {
  const site = virtualSite({ games: { game: await gameWith(parts) } });
  const { runtime } = await site.start("a", {
    // The real guard may leave a tick to the real event loop.
    createRunner: (setup, owner) => new LocalRunner({ ...setup, guard: (run) => run() }, owner),
  });
  const debug = new Debugger(runtime);
  const rooms = new KnownRooms(runtime, debug);
  const ann = await site[entry]("ann");
  if (entry === "open") await site.run(5000);
  const { id } = hosted(runtime);
  const past = new TimeTravel(id, rooms, runtime.services);
  /** Loading code takes real time. */
  const finish = async <Result>(work: Promise<Result>) => {
    for (const done = work.then(Boolean, Boolean); (await Promise.race([done, sleep(1)])) === undefined; )
      await site.run(10);
    return work;
  };
  const room = () => debug.room(id);
  const edit = async (edited: Partial<typeof PARTS>) => debug.prepareReload("game", await gameWith(edited))();
  const rerun = (afterTick: number) => {
    rooms.find(id).live?.pause();
    return finish(past.rerun(afterTick));
  };
  const apply = ({ id }: { id: string }) => finish(past.apply(id));
  const scoreAt = async (tick?: number) => Number((await finish(past.state({ tick }))).tree[0].text);
  /** Sends an event between two stretches of play, and returns a tick from before it. */
  const send = async (event: string) => {
    await site.run(500);
    const { tick } = room();
    ann.sendEvent(event);
    await site.run(500);
    return tick;
  };
  /** Checks the saved replay's hashes, and returns where it ends. */
  const replay = async () => {
    const recording = readRecording(await finish(exportLive(runtime.services.node, id)));
    const { games } = await openRecordedGames(recording);
    expect(verify(recording.segments, games).divergence).toBeUndefined();
    const cursor = new ReplayCursor(recording.segments, games);
    cursor.seek(cursor.lastTick);
    return { startTick: cursor.startTick, tick: cursor.tick, state: cursor.simulation.state };
  };
  return { site, runtime, rooms, ann, past, finish, room, edit, rerun, apply, scoreAt, send, replay };
}

describe("after an Apply", () => {
  const FIXED = { coin: "state.score += 10" };

  it.each([
    ["a room that ticks", "state.ticks = ctx.tick"],
    ["a room that sleeps", ""],
  ])("the past of %s is the applied past, for a second Apply, a step back and a replay", async (_, each) => {
    const { site, runtime, ann, room, edit, rerun, apply, scoreAt, send, replay } = await start({ each });
    await site.run(12_000);
    const before = await send("coin");
    // One of the reruns is longer than a checkpoint's 600 ticks.
    await site.run(each === "" ? 9500 : 500);
    expect([ann.state.score, hosted(runtime).host.sleep.isAsleep]).toEqual([6, each === ""]);
    await edit({ ...FIXED, each });
    await site.run(1000);
    await apply(await rerun(before - 7));
    const { tick } = room();
    expect([await scoreAt(before), await scoreAt(tick - 1), await scoreAt(tick)]).toEqual([11, 21, 21]);
    expect(await replay()).toMatchObject({ startTick: -1, tick, state: { score: 21 } });

    await edit({ ...FIXED, each: `${each}; state.speed = 2` });
    await apply(await rerun(tick - 10));
    room().resume();
    await site.run(1000);
    expect(ann.state).toMatchObject({ score: 21, speed: 2 });
    expect(await replay()).toMatchObject({ startTick: -1, state: { score: 21, speed: 2 } });
  });

  it("a room that crashes comes back with it", async () => {
    const { site, runtime, ann, edit, rerun, apply, scoreAt, send, replay } = await start();
    const before = await send("coin");
    await edit(FIXED);
    const view = await rerun(before);
    await apply(view);
    hosted(runtime).drop();
    await site.run(3000);
    await send("coin");
    expect([ann.state.score, await scoreAt(view.lastTick - 1)]).toEqual([31, 21]);
    expect((await replay()).state).toEqual({ score: 31 });
  });

  it("the room has the rerun's timers, and the rerun fires its own", async () => {
    const timerIn = (ms: number) => ({ coin: `ctx.setTimer("bonus", ctx.now + ${ms})` });
    const { site, ann, room, edit, rerun, apply, send } = await start(timerIn(60_000));
    const before = await send("coin");
    await edit(timerIn(2000));
    const sooner = await rerun(before);
    expect(sooner.difference?.text).toMatch(/^it emits .*timer/);
    await apply(sooner);
    room().resume();
    await site.run(3000);
    expect(ann.state.score).toBe(1011);
    // From a tick at which the timer was pending.
    expect((await rerun(sooner.lastTick)).difference).toBeUndefined();
    await edit(timerIn(60_000));
    await apply(await rerun(before));
    await site.run(100);
    expect(ann.state.score).toBe(11);
  });

  it("that rerun is gone, as is one that another has replaced", async () => {
    const { edit, rerun, apply, send } = await start();
    const before = await send("coin");
    await edit(FIXED);
    const [first, second] = [await rerun(before), await rerun(before)];
    await expect(apply(first)).rejects.toThrow("applied or replaced");
    await apply(second);
    await expect(apply(second)).rejects.toThrow("applied or replaced");
  });
});

describe("a tick that threw", () => {
  const THROW = 'throw new Error("oops")';

  it.each(["coin", "held"])(
    "for its %s input shows it, throws in a rerun, and can be mended",
    async (part) => {
      const { site, ann, past, finish, edit, rerun, apply, replay } = await start({ [part]: THROW });
      await site.run(500);
      if (part === "coin") ann.sendEvent("coin");
      else ann.send("left");
      await site.run(500);
      const { fault } = await rerun(-1);
      const { tick } = fault!;
      const broken = await rerun(tick);
      expect(broken).toMatchObject({
        startTick: tick - 1,
        fault: { tick, text: expect.stringMatching(/^oops/) },
      });
      const happenings = async (rerun?: string) => (await finish(past.state({ tick, rerun }))).happenings;
      const rejected = [{ kind: "rejected", id: "ann", text: expect.stringMatching(/"(coin|left)": oops/) }];
      expect([await happenings(), await happenings(broken.id)]).toEqual([rejected, rejected]);
      await expect(apply(broken)).rejects.toThrow(`Tick ${tick} threw`);

      await edit({ [part]: "state.score++" });
      const fixed = await rerun(tick);
      expect(fixed).toMatchObject({ fault: undefined, mended: { tick, count: 1 }, difference: { tick } });
      await apply(fixed);
      expect(await happenings()).toMatchObject([{ kind: part === "coin" ? "event" : "input", id: "ann" }]);
      expect((await replay()).state).toEqual({ score: 12 });
    },
  );

  it("gives a mended event its place among the others of its tick", async () => {
    const write = `for (const { kind, data } of inputs) if (kind === "event") state.order = (state.order ?? "") + data[0]`;
    const { site, ann, edit, rerun, apply, replay } = await start({ coin: THROW, each: write });
    for (const event of ["a", "coin", "coin", "b", "coin", "d"]) ann.sendEvent(event);
    await site.run(500);
    expect(ann.state.order).toBe("abd");
    await edit({ each: write });
    const fixed = await rerun(-1);
    expect(fixed.mended?.count).toBe(1);
    await apply(fixed);
    expect((await replay()).state).toMatchObject({ order: "accbcd" });
  });

  it.each([
    ["join", 12],
    ["leave", 13],
  ])("for a %s is tried again, and leaves nobody behind or counted twice", async (part, score) => {
    const counted = { join: "state.score++", leave: "state.score--" };
    const { site, ann, room, edit, rerun, apply } = await start({
      ...counted,
      [part]: `if (id === "bob") ${THROW}; state.score++`,
    });
    const bob = site.open("bob");
    await site.run(500);
    void bob.leave();
    await site.run(500);
    expect([ann.state.score, (await rerun(-1)).fault?.count]).toEqual([score, 1]);
    await edit(counted);
    const fixed = await rerun(-1);
    expect(fixed.notes).toMatchObject([{ text: expect.stringContaining(`A ${part} that threw stays out`) }]);
    await apply(fixed);
    room().resume();
    await site.run(500);
    expect(ann.state.score).toBe(12);
  });

  it("and stopped its room is mended from the first of them", async () => {
    const { site, runtime, ann, room, edit, rerun, apply } = await start({
      each: `if (ctx.tick > 9) ${THROW}`,
    });
    await site.run(2000);
    expect(hosted(runtime).host.phase).toBe("stopped");
    expect((await rerun(room().tick)).fault).toMatchObject({ tick: 10, count: 60 });
    await edit({ each: "if (ctx.tick > 9 && ctx.tick < 70) state.score++" });
    await apply(await rerun(room().tick));
    room().resume();
    await site.run(5000);
    expect([ann.status, ann.state.score]).toEqual(["connected", 71]);
  });

  it("with no input is run with the clock and the held inputs that it had", async () => {
    const parts = { held: "state.score++", each: "state.now = ctx.now" };
    const { site, ann, past, finish, edit, rerun } = await start({
      ...parts,
      each: `if (ctx.tick >= 50 && ctx.tick <= 55) ${THROW}; ${parts.each}`,
    });
    ann.send("left");
    await site.run(2000);
    await edit(parts);
    const { id, startTick } = await rerun(55);
    const at = async (tick: number) =>
      (await finish(past.state({ tick, rerun: id }))).tree.map(({ text }) => Number(text));
    const [[score, now], after] = [await at(49), await at(50)];
    expect([startTick, after[0] - score, Math.round((after[1] - now) / 17)]).toEqual([49, 1, 1]);
  });

  it.each([
    ["has run since", 500],
    ["has yet to run", 0],
  ])("as the first of a room that %s is told the wall clock's time", async (_, sinceMs) => {
    const { site, runtime, edit, rerun, apply, replay } = await start({ each: THROW }, "open");
    const stoppedAtMs = hosted(runtime).date();
    await edit({ each: "state.startedAt ??= ctx.now" });
    if (sinceMs > 0) await site.run(sinceMs);
    await apply(await rerun(-1));
    const { startedAt } = (await replay()).state as any;
    expect(Math.abs(startedAt - stoppedAtMs)).toBeLessThan(2000);
  });
});

it("names what a rerun asks of the server that Apply will not do", async () => {
  const { edit, rerun, send } = await start();
  const before = await send("coin");
  await edit({ coin: `${PARTS.coin}; ctx.end(null)` });
  expect((await rerun(before)).notes).toMatchObject([{ text: expect.stringContaining('a new "end"') }]);
});

it("shows the present tick as new code has migrated it", async () => {
  const { site, room, edit, scoreAt } = await start();
  await site.run(500);
  room().pause();
  await edit({ members: "migrate: () => ({ score: 99 })," });
  expect([await scoreAt(room().tick - 1), await scoreAt(room().tick)]).toEqual([11, 99]);
});

it("keeps a room that has ended apart from the next of its key, to scrub and rerun", async () => {
  const { site, rooms, edit, rerun, apply, scoreAt, send, replay } = await start();
  const before = await send("coin");
  await send("end");
  await site.join("bob");
  const { tick } = await replay();
  expect(rooms.former).toMatchObject([{ key: "main", status: "ended", tick }]);
  expect([await scoreAt(before), await scoreAt()]).toEqual([11, 6]);
  await edit({ coin: "state.score++" });
  const view = await rerun(before);
  expect(view.difference?.text).toBe("state.score is 12 in the rerun and 6 in the recording");
  await expect(apply(view)).rejects.toThrow("has ended");
});

it("keeps an empty room in memory while it is paused, and its past after that", async () => {
  const { site, rooms, ann, room, scoreAt, send } = await start();
  await send("coin");
  await site.finish(ann.leave());
  room().pause();
  await site.run(40_000);
  expect(rooms.former).toEqual([]);
  room().resume();
  await site.run(40_000);
  expect([rooms.former[0].status, await scoreAt()]).toEqual(["saved", 6]);
  await site.join("ann");
  expect(rooms.former).toEqual([]);
});
