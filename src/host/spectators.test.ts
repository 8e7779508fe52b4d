import { createMatch, type MatchOptions } from "tickwork/testing";
import { describe, expect, it, onTestFinished } from "vitest";
import { TickworkError } from "../core/errors.ts";
import { VirtualMatch } from "../tools/testing/virtual-match.ts";
import { eventsOf, gameFrom, MODES } from "./fixtures/matches.ts";

/** It rests unless it is told to count. Each event is logged and emitted. */
const diary = (members: string) => `export default {
  init: () => ({ log: [], count: 0, isCounting: false }),
  tick(state, inputs, ctx) {
    for (const { kind, data } of inputs) {
      if (kind !== "event") continue;
      state.log.push(data);
      ctx.emit(data);
      if (data === "count") state.isCounting = true;
      if (data === "end") ctx.end(null, { announce: "won" });
    }
    if (state.isCounting) state.count++;
    return state;
  },
  ${members}
};`;
const [DELAYED, UNDELAYED] = [diary("spectatorDelayMs: 1000"), diary("")];

const cards = (delayMs: number) => `export default {
  init: () => ({ hands: {}, isOpen: true, notes: [] }),
  tick(state, inputs, ctx) {
    for (const { kind, id, from, data } of inputs) {
      if (kind === "join") state.hands[id] = "dealt to " + id;
      if (kind === "leave") delete state.hands[id];
      if (kind === "event" && data === "shut") state.isOpen = false;
      else if (kind === "event") {
        state.hands[from] = data;
        ctx.emitTo(from, "whisper");
      }
    }
    return state;
  },
  view: (state, id) => ({ hand: state.hands[id] ?? null }),
  mayFollow(state, spectator, id) {
    if (spectator.data?.does === "write") state.isOpen = false;
    if (spectator.data?.does === "promise") return Promise.resolve(false);
    return state.isOpen && spectator.data?.coaches.includes(id);
  },
  spectatorDelayMs: ${delayMs},
};`;

const games = {};
const load = (source: string) => (games[source] ??= gameFrom(source));

async function start(source: string, options?: MatchOptions) {
  const match = createMatch<any, unknown, any>(await load(source), options);
  onTestFinished(() => match.close());
  return match;
}
const textOf = (match, client) => Buffer.concat(match.received(client)).toString("latin1");

describe.each(MODES)("a delayed spectator under $mode", ({ sync, predict }) => {
  async function watch() {
    const match = await start(DELAYED, { sync, predict });
    const player = await match.join();
    const spectator: any = await match.join({ spectate: true });
    return { match, player, spectator, events: eventsOf(spectator) };
  }

  it("waits for a young room's first state, and then has each tick a second late", async () => {
    const { match, player, spectator } = await watch();
    expect([match.tick >= 59, spectator.confirmed.tick <= match.tick - 59]).toEqual([true, true]);
    player.sendEvent("count");
    await match.run(90);
    for (let tick = 0; tick < 70; tick++) {
      await match.run(1);
      expect(match.tick - spectator.confirmed.tick).toBeOneOf([60, 61]);
      expect(spectator.confirmed.state).toEqual(match.stateAt(spectator.confirmed.tick));
    }
    expect([match.faults, spectator.stats.desyncs]).toEqual([[], 0]);
  });

  it("hears of a sleeping room's event late, and is welcomed with the past however often it comes", async () => {
    const { match, player, spectator, events } = await watch();
    await match.run(600);
    player.sendEvent("secret");
    await match.run(20);
    match.drop(spectator);
    match.restore(spectator);
    const late: any = await match.join({ spectate: true });
    await match.run(25);
    expect([spectator.status, late.state.log, events]).toEqual(["connected", [], []]);
    expect(textOf(match, spectator) + textOf(match, late)).not.toContain("secret");
    await match.run(20);
    expect([late.state.log, spectator.state.log, events]).toEqual([["secret"], ["secret"], ["secret"]]);
    await match.run(600);
    expect(Math.abs(player.tick - 60 - spectator.tick)).toBeLessThan(8);
    expect([match.faults, spectator.stats.desyncs, spectator.status]).toEqual([[], 0, "connected"]);
  });

  it("sees the match out after the room has gone, and one who was away gets the end no sooner", async () => {
    const { match, player, spectator, events } = await watch();
    const away: any = await match.join({ spectate: true });
    match.drop(away);
    player.sendEvent("end");
    await match.run(10);
    match.restore(away);
    await match.run(45);
    expect([player.result, spectator.status, away.status]).toEqual(["won", "connected", "reconnecting"]);
    expect(textOf(match, spectator) + textOf(match, away)).not.toMatch(/won|ended/);
    await match.run(180);
    for (const { result, state, error } of [spectator, away])
      expect([result, state.log, error.code]).toEqual(["won", ["end"], "ended"]);
    expect(events).toEqual(["end"]);
  });
});

describe("a delay", () => {
  it("that new code brings holds for those who were watching, and new code can lift it", async () => {
    const match = await start(UNDELAYED);
    const [player, spectator] = [await match.join(), await match.join({ spectate: true })];
    match.reload(await load(DELAYED));
    player.sendEvent("secret");
    await match.run(55);
    expect([match.state.log, textOf(match, spectator).includes("secret")]).toEqual([["secret"], false]);
    await match.run(20);
    expect([spectator.status, spectator.state.log]).toEqual(["connected", ["secret"]]);
    match.reload(await load(UNDELAYED));
    player.sendEvent("open");
    await match.run(20);
    expect(spectator.state.log).toEqual(["secret", "open"]);
  });

  it("keeps its spectators under the room's limit, kicks and bans", async () => {
    const match = await start(DELAYED, { limits: { spectatorsPerRoom: 1 } });
    await match.join();
    const spectator = await match.join({ spectate: true });
    await expect(match.join({ spectate: true })).rejects.toMatchObject({ code: "room-full" });
    void match.server.room("match", spectator.room).kick(spectator.id, { banMs: 60_000 });
    await match.run(20);
    expect(spectator.error?.code).toBe("kicked");
    await expect(match.join({ spectate: true, as: spectator })).rejects.toMatchObject({ code: "banned" });
  });

  it("skips what it has no memory for, says so, and shows nothing early", async () => {
    const match = await start(DELAYED, { limits: { logBytes: 30_000 } });
    const [player, spectator] = [await match.join(), await match.join({ spectate: true })];
    for (const letter of "abc") player.sendEvent(`secret ${letter.repeat(12_000)}`);
    await match.run(55);
    expect([match.faults.map(({ code }) => code), spectator.state.log]).toEqual([["delay-too-large"], []]);
    await match.run(90);
    expect([spectator.status, spectator.state.log.length]).toEqual(["connected", 3]);
  });

  it("loses nothing when the machine stalls in a tick", async () => {
    let stalls = 0;
    const meter = {
      startTurn: () => () => true,
      guard<Result>(run: () => Result) {
        const result = run();
        if (stalls-- > 0) throw new TickworkError("interrupted", "The machine stalled.");
        return result;
      },
    };
    const match = new VirtualMatch<any, unknown, any>(await load(DELAYED), {}, meter);
    onTestFinished(() => match.close());
    const [player, spectator] = [await match.join(), await match.join({ spectate: true })];
    const events = eventsOf(spectator);
    player.sendEvent("once");
    await match.run(55);
    // The room sleeps, so the next code to run is the copy's.
    stalls = 1;
    await match.run(20);
    expect([stalls < 0, spectator.status, spectator.state.log, events]).toEqual([
      true,
      "connected",
      ["once"],
      ["once"],
    ]);
    expect(match.faults).toEqual([]);
  });

  it("costs the room nothing if its copy cannot be started again", async () => {
    let stalls = 0;
    const meter = {
      startTurn: () => () => true,
      guard<Result>(run: () => Result, workload?: { savedBytes?: number }) {
        if (workload?.savedBytes && stalls-- > 0)
          throw new TickworkError("interrupted", "The machine stalled.");
        return run();
      },
    };
    const match = new VirtualMatch<any, unknown, any>(
      await load(DELAYED),
      { limits: { logBytes: 30_000 } },
      meter,
    );
    onTestFinished(() => match.close());
    const player = await match.join();
    stalls = 99;
    for (const letter of "abc") player.sendEvent(letter.repeat(12_000));
    await match.run(20);
    player.sendEvent("end");
    await match.run(20);
    expect([player.result, stalls]).toEqual(["won", 98]);
  });

  it.each(MODES)(
    "runs few ticks twice while nobody watches, and then serves $mode",
    async ({ sync, predict }) => {
      let ticks = 0;
      const loaded = await load(DELAYED);
      /** Only a copy is made from a save. */
      const open = (overrides) => {
        const game = loaded.open(overrides);
        const restore = (...given) => {
          const simulation = game.restore(...given);
          const step = simulation.step.bind(simulation);
          return Object.assign(simulation, { step: (...args) => ++ticks && step(...args) });
        };
        return overrides?.isClient ? game : { ...game, restore };
      };
      const match = createMatch<any, unknown, any>({ ...loaded, open }, { sync, predict });
      onTestFinished(() => match.close());
      (await match.join()).sendEvent("count");
      await match.run(900);
      const [ticksUnwatched, { tick }] = [ticks, match];
      const spectator: any = await match.join({ spectate: true });
      expect(match.tick - tick).toBeLessThan(5);
      await match.run(70);
      expect([ticksUnwatched < 50, ticks > 70]).toEqual([true, true]);
      expect(match.tick - spectator.confirmed.tick).toBeOneOf([60, 61]);
      expect([spectator.confirmed.state, match.faults]).toEqual([
        match.stateAt(spectator.confirmed.tick),
        [],
      ]);
    },
  );

  it("passes with match.skip", async () => {
    const match = await start(diary("spectatorDelayMs: 120_000"));
    const player = await match.join();
    player.sendEvent("early");
    await match.skip(130_000);
    const { tick } = match;
    expect((await match.join({ spectate: true })).state.log).toEqual(["early"]);
    expect(match.tick - tick).toBeLessThan(60);
  });

  it("ends with the first tick's state in a room that has none before", async () => {
    const match = await start("export default { spectatorDelayMs: 1000, tick: (state = 0) => state + 1 };");
    await match.run(20);
    await match.join();
    expect((await match.join({ spectate: true })).state).toBeGreaterThan(0);
  });

  it("is checked", async () => {
    await expect(gameFrom(diary("spectatorDelayMs: 600_001"))).rejects.toThrow("from 0 to 600000");
    await expect(gameFrom(diary("mayFollow: true"))).rejects.toThrow("must be a function");
  });
});

describe.each([0, 500])("following, with a delay of %i ms", (delayMs) => {
  async function watch(data: object = { coaches: ["ann", "bob"] }) {
    const match = await start(cards(delayMs), { network: { latencyMs: 20 } });
    const [ann, bob] = [await match.join({ id: "ann" }), await match.join({ id: "bob" })];
    await match.join({ id: "cy" });
    await match.run(60);
    return { match, ann, bob, coach: await match.join({ spectate: true, data }) };
  }

  it("gives the view of whom the game allows, without that player's events, across a reconnect", async () => {
    const { match, ann, coach } = await watch();
    const events = eventsOf(coach);
    expect([await coach.follow("ann"), coach.following, coach.state]).toEqual([true, "ann", ann.state]);
    expect([await coach.follow("cy"), await coach.follow("nobody"), coach.following]).toEqual([
      false,
      false,
      "ann",
    ]);
    ann.sendEvent("ace");
    await match.run(25);
    expect(coach.state.hand).toBe(delayMs ? "dealt to ann" : "ace");
    await match.run(25);
    const hands = new Set();
    coach.on("state", ({ hand }) => hands.add(hand));
    match.drop(coach);
    match.restore(coach);
    await match.run(30);
    expect([[...hands], events]).toEqual([["ace"], []]);
    expect([await coach.follow("bob"), coach.state.hand]).toEqual([true, "dealt to bob"]);
    expect([await coach.follow(), coach.following, coach.state.hand]).toEqual([true, undefined, null]);
    expect([textOf(match, coach).includes("to cy"), match.faults]).toEqual([false, []]);
  });

  it.each(["leaves", "shuts"])("ends in the tick in which the player %s", async (what) => {
    const { match, ann, coach } = await watch();
    await coach.follow("ann");
    if (what === "leaves") void ann.leave();
    else for (const event of ["shut", "hidden ace"]) ann.sendEvent(event);
    await match.run(20);
    expect(coach.following).toBe(delayMs ? "ann" : undefined);
    await match.run(30);
    expect([coach.following, coach.state.hand, coach.status]).toEqual([undefined, null, "connected"]);
    expect(textOf(match, coach)).not.toContain("hidden");
  });

  it.each(["write", "promise"])("is refused by a rule that tries to %s", async (does) => {
    const { match, coach } = await watch({ does, coaches: ["ann"] });
    expect([await coach.follow("ann"), match.faults.length, match.state.isOpen]).toEqual([false, 1, true]);
  });
});

describe("following", () => {
  it("is an error for a player, and in a game with no rule", async () => {
    const match = await start(UNDELAYED);
    for (const client of [await match.join(), await match.join({ spectate: true })])
      await expect(client.follow("ann")).rejects.toMatchObject({ code: "cannot-follow" });
  });

  it.each(MODES.slice(1))("goes on through a switch under $mode", async ({ sync, predict }) => {
    const match = await start(diary("mayFollow: () => true, spectatorDelayMs: 200"), { sync, predict });
    const [player, spectator] = [await match.join(), await match.join({ spectate: true })];
    const events = eventsOf(spectator);
    player.sendEvent("count");
    expect([await spectator.follow(player.id), spectator.following]).toEqual([true, player.id]);
    await match.run(70);
    expect(spectator.confirmed.state).toEqual(match.stateAt(spectator.confirmed.tick));
    expect([events, spectator.stats.desyncs]).toEqual([["count"], 0]);
  });

  it.each([0, 500])(
    "in a room with interest, delayed by %i ms, gives what is near that player",
    async (delayMs) => {
      const match = await start(`export default {
      init: () => ({ things: [{ id: "ann", x: 0, y: 0 }, { id: "bob", x: 900, y: 0 }] }),
      tick: ({ things }) => ({ things: things.map((thing) => ({ ...thing, y: thing.y + 1 })) }),
      interest: { of: ["things"], position: ["x", "y"], radius: 100, center: ({ things }, id) => things.find((thing) => thing.id === id) },
      mayFollow: () => true, spectatorDelayMs: ${delayMs},
    };`);
      for (const id of ["ann", "bob"]) await match.join({ id });
      await match.run(40);
      const spectator = await match.join({ spectate: true });
      for (const id of ["ann", "bob", undefined]) {
        await spectator.follow(id);
        await match.run(5);
        const { things } = match.stateAt(spectator.confirmed.tick);
        expect(spectator.state.things).toEqual(things.filter((thing) => thing.id === id));
      }
    },
  );

  it("costs four snapshots a second at most, however often a spectator switches", async () => {
    const match = await start(cards(0));
    for (const id of ["ann", "bob"]) await match.join({ id });
    const coach = await match.join({ spectate: true, data: { coaches: ["ann", "bob"] } });
    const { tick } = match;
    for (const id of ["ann", "bob", "ann", "bob", "ann"]) expect(await coach.follow(id)).toBe(true);
    expect(match.tick - tick).toBeGreaterThanOrEqual(60);
  });

  it.each([0, 500])(
    "in a world, delayed by %i ms, gives what the slot owns and has near",
    async (delayMs) => {
      const secretive = new URL("../game/world/fixtures/secretive.ts", import.meta.url).pathname;
      const source = `import world from ${JSON.stringify(secretive)};
export default { ...world, spectatorDelayMs: ${delayMs}, mayFollow: (core, spectator, slot) => slot === 1 };`;
      const match = await start(source);
      const [, second] = [await match.join(), await match.join()];
      const seen = [second.confirmed].map(({ tick, hash }) => ({ tick, hash }));
      second.on("state", () => seen.push({ tick: second.confirmed.tick, hash: second.confirmed.hash }));
      await match.run(40);
      const spectator = await match.join({ spectate: true });
      const isSame = () =>
        spectator.confirmed.hash === seen.findLast(({ tick }) => tick <= spectator.confirmed.tick)?.hash;
      expect([await spectator.follow(0), isSame()]).toEqual([false, false]);
      expect([await spectator.follow(1), spectator.slot, isSame()]).toEqual([true, 1, true]);
      await match.run(30);
      expect(isSame()).toBe(true);
      void second.leave();
      await match.join();
      await match.run(40);
      expect([spectator.following, spectator.slot, match.faults]).toEqual([undefined, undefined, []]);
    },
  );
});
