import { createMatch } from "tickwork/testing";
import { describe, expect, it } from "vitest";
import { TickworkError } from "../core/errors.ts";
import { SLOW } from "../tools/simulator/room/rules.ts";
import { WorkMeter } from "../tools/simulator/room/work-meter.ts";
import { VirtualMatch } from "../tools/testing/virtual-match.ts";
import { assignBlame } from "./blame.ts";
import { gameFrom, MODES, pair, range, recorderGame, skirmishGame, storyOf } from "./fixtures/matches.ts";

function rejectionsOf(client) {
  const events: unknown[] = [];
  client.on("rejected", (event) => events.push(event));
  return events;
}

/** A match in which `SLOW` overruns, and blame takes so many steps a turn. */
function metered(game, steps: number, options = {}) {
  const meter = new WorkMeter(steps, () => 0);
  return {
    meter,
    match: new VirtualMatch<any, any, any, any>(meter.watch(game), { stuckMs: Infinity, ...options }, meter),
  };
}

const ships = (onLeave = "") =>
  gameFrom(`export default { maxPeers: 2, init: () => ({ ships: {}, log: [] }), tick(s, inputs) {
    for (const input of inputs) {
      if (input.kind !== "input") s.log.push(input);
      if (input.kind === "join") s.ships[input.id] = { hits: 0 };
      if (input.kind === "leave") { delete s.ships[input.id]; ${onLeave} }
      if (input.kind === "input") s.ships[input.data].hits++;
    }
    return s;
  } }`);
const STAY = 'throw new Error("stay");';

describe.each(MODES)("a leave ($mode)", (mode) => {
  it("reaches the game when another player's input throws beside it", async () => {
    const match = createMatch(await ships(), mode);
    const [ann, bob] = [await match.join(), await match.join()];
    ann.send(bob.id);
    await match.run(20);
    bob.leave();
    await match.run(20);
    expect(Object.keys(match.state.ships)).toEqual([ann.id]);
    expect(match.faults).toMatchObject([{ sender: ann.id }]);
  });

  it("that throws alone keeps its place, and runs under the next code", async () => {
    const match = createMatch(await ships(STAY), mode);
    const [, bob] = [await match.join(), await match.join()];
    bob.leave();
    // This one is admitted before the leave has been tried, and the next one after.
    for (const _ of range(2)) await expect(match.join()).rejects.toMatchObject({ code: "room-full" });
    await match.run(700);
    expect(match.faults.map(({ code }) => code)).toEqual(["tick-threw", "leave-kept"]);
    match.reload(await ships());
    await match.run(2);
    expect(storyOf(match.state, bob.id)).toEqual(["join", "left"]);
    expect((await match.join()).status).toBe("connected");
  });

  it.each([0, 5])("that was kept is undone if the player is back after %i ticks", async (ticks) => {
    const match = createMatch(await ships(STAY), mode);
    const [, bob] = [await match.join(), await match.join()];
    bob.leave();
    await match.run(ticks);
    const back = await match.join({ as: bob });
    back.sendEvent("again");
    match.reload(await ships());
    await match.run(30);
    expect(storyOf(back.state, bob.id)).toEqual(["join", "again"]);
  });

  it("that makes a system throw keeps its slot", async () => {
    const world = (systems: string) =>
      gameFrom(`import world from ${JSON.stringify(skirmishGame.bundle.entry)};
      import { AbstractInputProvider, ECSSystem } from "tickwork";
      @ECSSystem() class Clingy {
        constructor(private inputs: AbstractInputProvider) {}
        update(tick) { if (this.inputs.collectTickRPCs(tick, { schemaName: "PlayerLeft" }).length) throw new Error("stay"); }
      }
      export default { ...world, systems: [...world.systems, ${systems}], config: { maxPlayers: 3 } };`);
    const match = createMatch(await world("Clingy"), mode);
    const [ann, bob] = [await match.join(), await match.join()];
    bob.leave();
    await match.run(5);
    expect((await match.join()).slot).toBe(2);
    match.reload(await world(""));
    expect((await match.join()).slot).toBe(1);
    await match.run(70);
    expect([ann.confirmed.hash, ann.stats.desyncs]).toEqual([match.hashAt(ann.confirmed.tick), 0]);
  });
});

describe.each(MODES)("an entry that throws ($mode)", (mode) => {
  it("costs its sender no other, and the sender is told of an event", async () => {
    const { match, ann, bob } = await pair(mode);
    const [told, toldBob] = [rejectionsOf(ann), rejectionsOf(bob)];
    ann.send(null as never);
    for (const event of [{ n: 1 }, { boom: 1 }, { n: 2 }]) ann.sendEvent(event);
    await match.run(10);
    expect(storyOf(match.state, ann.id)).toEqual(["join", { n: 1 }, { n: 2 }]);
    expect([told, toldBob]).toEqual([[{ boom: 1 }], []]);
    // A guess that still held the bad input would throw, and show nothing new.
    expect(ann.state.ticks).toBe(ann.tick + 1);
  });

  it("leaves its sender's held input held", async () => {
    const { match, ann } = await pair(mode);
    ann.send({ dx: 1 });
    ann.sendEvent({ boom: true });
    await match.run(10);
    const before = match.state.x[ann.id];
    await match.run(10);
    expect(match.state.x[ann.id]).toBe(before + 10);
  });

  it("is told of once, whenever the link drops", async () => {
    const { match, ann } = await pair({ ...mode, network: { latencyMs: 40 } });
    const told = rejectionsOf(ann);
    for (const boom of range(12)) {
      ann.sendEvent({ boom: boom + 1 });
      await match.run(boom);
      match.drop(ann);
      await match.run(10);
      match.restore(ann);
      await match.run(60);
    }
    expect(told).toEqual(range(12).map((boom) => ({ boom: boom + 1 })));
  });
});

it("tells of events that a hook or a schema refuses", async () => {
  const { match, ann } = await pair({
    hooks: { onInput: (_room, _player, input) => !JSON.stringify(input).includes("no") },
  });
  const told = rejectionsOf(ann);
  for (const say of ["yes", "no"]) ann.sendEvent({ say });
  await match.run(5);
  expect(told).toEqual([{ say: "no" }]);

  const world = createMatch(skirmishGame);
  const bob = await world.join();
  const toldBob = rejectionsOf(bob);
  bob.sendEvent(["Unknown", {}]);
  await world.run(5);
  expect(toldBob).toEqual([["Unknown", {}]]);
});

it("settles a backlog of good and bad events in order", async () => {
  const { match, ann } = await pair();
  const told = rejectionsOf(ann);
  const events = range(40).map((n) => ({ n, boom: n % 2 }));
  for (const event of events) ann.sendEvent(event);
  await match.run(20);
  expect(storyOf(match.state, ann.id).slice(1)).toEqual(events.filter(({ boom }) => !boom));
  expect(told).toEqual(events.filter(({ boom }) => boom));
  expect(new Set(match.faults.map(({ tick }) => tick)).size).toBe(5);
});

describe.each(MODES)("an entry that overruns ($mode)", (mode) => {
  it("is dropped, and a second bars its sender until new code comes", async () => {
    const { match, meter } = metered(recorderGame, Infinity, mode);
    const [ann, bob] = [await match.join(), await match.join()];
    const told = rejectionsOf(ann);
    for (const n of [1, SLOW, 2]) ann.sendEvent({ n });
    await match.run(30);
    expect([storyOf(bob.state, ann.id), told]).toEqual([["join", { n: 1 }, { n: 2 }], [{ n: SLOW }]]);
    for (const _ of range(50)) ann.sendEvent({ n: SLOW });
    await match.run(30);
    expect([ann.error?.code, bob.status, match.faults.length]).toEqual(["faulty-input", "connected", 3]);
    expect(meter.work).toMatchObject({ mostOverrunsInTurn: 1, sealedSlowTicks: [] });
    await expect(match.join({ as: ann })).rejects.toMatchObject({ code: "banned" });
    match.reload(recorderGame);
    expect((await match.join({ as: ann })).status).toBe("connected");
  });
});

it("runs no more slow events of a sender who has said goodbye", async () => {
  const { match } = metered(recorderGame, Infinity);
  const [ann] = [await match.join(), await match.join()];
  for (const _ of range(50)) ann.sendEvent({ n: SLOW });
  ann.leave();
  await match.run(30);
  expect([match.faults.length, storyOf(match.state, ann.id)]).toEqual([2, ["join", "left"]]);
});

it("blames an event that makes a view run for ever", async () => {
  const game = await gameFrom(`export default {
    tick: (s = 0, inputs) => inputs.findLast((i) => i.kind === "event")?.data ?? s,
    view(s) { while (s === 1); return s; },
  }`);
  const match = createMatch(game, { stuckMs: 300 });
  const ann = await match.join();
  const told = rejectionsOf(ann);
  ann.sendEvent(1);
  await match.run(20);
  ann.sendEvent(2);
  await match.run(5);
  expect([ann.status, ann.state, told]).toEqual(["connected", 2, [1]]);
});

describe("blame that takes many turns", () => {
  const crowd = async () => {
    const { match } = metered(recorderGame, 2);
    const players = [];
    for (const _ of range(4)) players.push(await match.join());
    return { match, players };
  };

  it("disconnects a whole room of players who keep sending what the game never took", async () => {
    const { match, players } = await crowd();
    for (const _ of range(300)) {
      for (const player of players) player.send(null);
      await match.run(1);
    }
    expect(players.map(({ error }) => error?.code)).toEqual(range(4).map(() => "faulty-input"));
  });

  it("does so within a few ticks when each holds the room up for long", async () => {
    const { match } = metered(recorderGame, 1);
    const players = [];
    for (const _ of range(8)) players.push(await match.join());
    const firstTick = match.tick;
    while (players.some(({ status }) => status === "connected") && match.tick < firstTick + 100) {
      for (const player of players) player.send(null);
      await match.run(1);
    }
    expect(match.tick - firstTick).toBeLessThan(10);
  });

  it("disconnects nobody when what they have always sent begins to throw", async () => {
    const { match, players } = await crowd();
    for (const turn of range(600)) {
      for (const player of players) player.sendEvent({ boom: turn > 70 });
      await match.run(turn > 70 ? 3 : 1);
    }
    expect(match.faults.length).toBeGreaterThan(400);
    expect(players.map(({ status }) => status)).toEqual(range(4).map(() => "connected"));
  });

  it("keeps links alive for longer than they may be silent", async () => {
    const { match } = metered(recorderGame, 1);
    const [ann, bob] = [await match.join(), await match.join()];
    const statuses: string[] = [];
    bob.on("status", (status) => statuses.push(status));
    for (const n of range(500)) ann.sendEvent({ n: n === 0 ? SLOW : n });
    await match.run(900);
    expect([statuses, storyOf(bob.state, ann.id).length]).toEqual([[], 500]);
  });
});

describe("the search", () => {
  const entries = range(64).map((n) => ({ kind: "event" as const, id: `p${n}`, data: n }));
  const timeout = new TickworkError("tick-timeout", "");
  const blame = (fails: (sent: unknown[]) => boolean, thrown: unknown = "x") => {
    const counts = { rehearsals: 0, failures: 0 };
    const search = assignBlame(entries, { thrown });
    let step = search.next();
    while (!step.done) {
      const hasFailed = fails(step.value.map((entry: any) => entry.data));
      counts.rehearsals++;
      counts.failures += Number(hasFailed);
      step = search.next(hasFailed ? { thrown } : undefined);
    }
    const culprits = "culprits" in step.value ? [...step.value.culprits] : [];
    return { culprits: culprits.map(([{ id }, { actedAlone }]) => [id, actedAlone]), ...counts };
  };

  it("finds one entry among 64 in 14 rehearsals, and never takes more than 3 an entry", () => {
    expect(blame((sent) => sent.includes(41))).toMatchObject({ culprits: [["p41", true]], rehearsals: 14 });
    const most = blame((sent) => sent.some((n) => n !== 0));
    expect(most.culprits).toHaveLength(63);
    expect(most.rehearsals).toBeLessThanOrEqual(3 * 64);
  });

  it.each(["x", timeout])("drops one of two entries that only fail together, as not alone", (thrown) => {
    expect(blame((sent) => sent.includes(3) && sent.includes(50), thrown).culprits).toEqual([["p50", false]]);
  });

  it("waits out the limit once for each slow entry, and blames none for an overrun that does not repeat", () => {
    expect(blame((sent) => sent.includes(7) || sent.includes(41), timeout)).toMatchObject({
      culprits: [
        ["p7", true],
        ["p41", true],
      ],
      failures: 2,
    });
    expect(blame(() => false, timeout).culprits).toEqual([]);
  });
});

it.each(["state", "rollback"] as const)(
  "blames the input that leaves a NaN in a world (%s)",
  async (sync) => {
    const game =
      await gameFrom(`import { AbstractInputProvider, defineWorld, ECSRunner, ECSSystem } from "tickwork";
    class Bank { static schemaName = "Bank"; }
    class Divide { static schemaName = "Divide"; }
    class Runner extends ECSRunner {
      static classes = {};
      static schema = { components: [], playerResources: [], filters: [],
        inputs: [{ name: "Divide", lane: "discrete", fields: [{ name: "by", type: "uint8" }] }],
        singletons: [{ name: "Bank", fields: [{ name: "gold", type: "float64" }] }] };
    }
    class Teller {
      constructor(bank, inputs) { this.bank = bank; this.inputs = inputs; }
      update(tick) {
        for (const { data } of this.inputs.collectTickRPCs(tick, Divide)) this.bank.gold += data.by / data.by;
      }
    }
    ECSSystem(Bank, AbstractInputProvider)(Teller);
    export default defineWorld({ runner: Runner, systems: [Teller] });`);
    const match = createMatch(game, { sync });
    const ann = await match.join();
    const told = rejectionsOf(ann);
    for (const by of [2, 0, 3]) ann.sendEvent(["Divide", { by }]);
    await match.run(130);
    expect([match.state.Bank.gold, told, match.faults.length]).toEqual([2, [["Divide", { by: 0 }]], 1]);
  },
);
