import { createMatch } from "tickwork/testing";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { Device } from "../../testing/device.ts";
import {
  eventsOf,
  gameFrom,
  MODES,
  pair,
  range,
  recorderGame,
  skirmishGame,
  storyOf,
} from "../fixtures/matches.ts";
import { Predictor } from "./predictor.ts";

const PREDICTING = MODES.slice(1);
const network = { latencyMs: 75, jitterMs: 30 };

describe.each(PREDICTING)("a client that runs ahead ($mode)", (mode) => {
  it("shows its own move within 3 ticks at 150 ms round trip, and is nearly always right about it", async () => {
    const { match, ann } = await pair({ ...mode, network });
    await match.run(120);
    let wrong = 0;
    for (const round of range(100)) {
      const dx = round + 1;
      ann.send({ dx });
      await match.run(3);
      expect(ann.state.batch).toContainEqual({ kind: "input", from: ann.id, data: { dx } });
      const { tick, state } = ann;
      await match.run(20 + (round % 3));
      if (match.stateAt(tick).x[ann.id] !== state.x[ann.id]) wrong++;
    }
    expect(ann.mode).toBe(mode.mode);
    expect(wrong).toBeLessThanOrEqual(5);
  });

  it("announces its own event at once, once, and confirms it once", async () => {
    const { match, ann, bob } = await pair({ ...mode, network: { latencyMs: 75 } });
    await match.run(60);
    const [predicted, confirmed, cancelled] = [
      eventsOf(ann, "predicted"),
      eventsOf(ann),
      eventsOf(ann, "cancelled"),
    ];
    ann.sendEvent({ echo: 1 });
    await match.run(3);
    expect([predicted.length, confirmed.length]).toEqual([1, 0]);
    for (const dx of range(30)) {
      bob.send({ dx });
      await match.run(1);
    }
    expect(ann.stats.rollbacks).toBeGreaterThan(5);
    expect([predicted, confirmed, cancelled]).toEqual([[{ echo: 1, from: ann.id }], predicted, []]);
  });

  it("cancels an event that another player's earlier one undid", async () => {
    const game = await gameFrom(`export default { tick(s = { owner: null }, inputs, ctx) {
      for (const input of inputs) if (input.kind === "event" && !s.owner) ctx.emit((s.owner = input.from));
      return s;
    } }`);
    const match = createMatch(game, { ...mode, network: { latencyMs: 75 } });
    const [ann, bob] = [await match.join(), await match.join()];
    await match.run(60);
    const [predicted, confirmed, cancelled] = [
      eventsOf(bob, "predicted"),
      eventsOf(bob),
      eventsOf(bob, "cancelled"),
    ];
    ann.sendEvent("mine");
    await match.run(3);
    bob.sendEvent("mine");
    await match.run(40);
    expect([predicted, cancelled, confirmed]).toEqual([[bob.id, ann.id], [bob.id], [ann.id]]);
    expect(bob.state).toEqual({ owner: ann.id });
  });

  it.each([
    ["stop for 30 s", 30_000, 1800],
    ["fire once a minute for ten minutes", 60_000, 36_000],
  ])("stays connected and in step when its timers %s", async (_, intervalMs, ticks) => {
    const { match, ann, bob } = await pair({ ...mode, network: { latencyMs: 30 } });
    const before = bob.confirmed.tick;
    bob.send({ dx: 1 });
    match.hide(ann, intervalMs);
    await match.run(ticks);
    match.restore(ann);
    await match.run(5);
    expect(bob.confirmed.tick - before).toBe(ticks + 5);
    expect(storyOf(match.state, ann.id)).toEqual(["join"]);
    expect([ann.confirmed.tick, ann.confirmed.hash]).toEqual([
      bob.confirmed.tick,
      match.hashAt(bob.confirmed.tick),
    ]);
    expect(Math.abs(ann.tick - bob.tick)).toBeLessThanOrEqual(1);
  });

  it("settles at the same depth as another that started 100 ms later with a clock 1% fast", async () => {
    const match = createMatch(recorderGame, { ...mode, network: { latencyMs: 60 } });
    const ann = await match.join();
    await match.run(6);
    const bob = await match.join({ clockRate: 1.01 });
    await match.run(300);
    for (const _ of range(200)) {
      await match.run(17);
      expect(Math.abs(ann.tick - bob.tick)).toBeLessThanOrEqual(1);
    }
    expect(ann.tick - ann.confirmed.tick).toBeGreaterThanOrEqual(6);
    expect(ann.tick - ann.confirmed.tick).toBeLessThanOrEqual(9);
  });

  it.each([128, 256, 65_536])("is back in step after a stall of %i ticks", async (ticks) => {
    const { match, ann, bob } = await pair({ ...mode, network: { latencyMs: 30 } });
    bob.send({ dx: 1 });
    match.stall(ann);
    await match.run(ticks);
    expect(ann.tick - ann.confirmed.tick).toBeLessThan(30);
    match.restore(ann);
    await match.run(90);
    expect([ann.status, ann.stats.desyncs]).toEqual(["connected", 0]);
    expect([ann.confirmed.tick, ann.confirmed.hash]).toEqual([
      bob.confirmed.tick,
      match.hashAt(bob.confirmed.tick),
    ]);
    expect(Math.abs(ann.tick - bob.tick)).toBeLessThanOrEqual(1);
  });

  it("stops guessing with a held input that the server refused", async () => {
    const onInput = (_ctx: unknown, _player: unknown, { data }: any) => data.dx === 0;
    const { match, ann } = await pair({ ...mode, network: { latencyMs: 50 }, hooks: { onInput } });
    for (const dx of [0, 1]) {
      ann.send({ dx });
      await match.run(120);
    }
    expect([ann.state.x[ann.id], ann.state.batch]).toEqual([0, match.state.batch]);
  });

  it("follows a link whose latency changes", async () => {
    const { match, ann } = await pair({ ...mode, network: { latencyMs: 10 } });
    const depthAt = async (latencyMs: number) => {
      match.restore(ann, { latencyMs });
      await match.run(240);
      return ann.tick - ann.confirmed.tick;
    };
    expect(await depthAt(200)).toBeGreaterThanOrEqual(22);
    expect(await depthAt(10)).toBeLessThanOrEqual(3);
  });
});

describe("rollback", () => {
  it("corrects nothing while every guess is right", async () => {
    const { match, ann, bob } = await pair({ sync: "rollback", network: { latencyMs: 50 } });
    bob.send({ dx: 1 });
    await match.run(120);
    const { rollbacks } = ann.stats;
    for (const dx of range(300)) {
      ann.send({ dx });
      await match.run(1);
    }
    expect(ann.stats.rollbacks).toBe(rollbacks);
  });

  it("matches a straight run when a wrong guess arrives around the tick that the window fills", async () => {
    for (const stalled of range(12).map((n) => 12 + n)) {
      const { match, ann, bob } = await pair({ sync: "rollback", network: { latencyMs: 30 } });
      match.stall(ann);
      bob.send({ dx: 3 });
      await match.run(stalled);
      match.restore(ann);
      const predictions = new Map<number, unknown>();
      for (const _ of range(40)) {
        await match.run(1);
        expect(ann.confirmed.hash).toBe(match.hashAt(ann.confirmed.tick));
        if (match.tick - ann.confirmed.tick < 4) predictions.set(ann.tick, ann.state);
      }
      await match.run(20);
      for (const [tick, state] of [...predictions].slice(1)) expect(state).toEqual(match.stateAt(tick));
    }
  });

  it("corrects less often on a device where that is slow, and still shows every tick", async () => {
    const { match, ann, bob } = await pair({ sync: "rollback", network: { latencyMs: 75 } });
    await match.run(60);
    // Virtual time stands still while code runs, so the reading after a correction is made 20 ms late.
    const [{ rewind }, { now }] = [Predictor.prototype, Device.prototype];
    let costMs = 0;
    onTestFinished(() => void vi.restoreAllMocks());
    vi.spyOn(Predictor.prototype, "rewind").mockImplementation(function (this: Predictor) {
      rewind.call(this);
      costMs = 20;
    });
    vi.spyOn(Device.prototype, "now").mockImplementation(function (this: Device) {
      const nowMs = now.call(this) + costMs;
      costMs = 0;
      return nowMs;
    });
    const { rollbacks } = ann.stats;
    const shown = new Set<number>();
    ann.on("state", (_, tick) => shown.add(tick));
    for (const dx of range(120)) {
      bob.send({ dx });
      await match.run(1);
    }
    expect(shown.size).toBeGreaterThanOrEqual(119);
    expect(ann.stats.rollbacks - rollbacks).toBeLessThanOrEqual(30);
    await match.run(30);
    const { tick, state } = ann;
    await match.run(20);
    expect(state).toEqual(match.stateAt(tick));
  });

  it("keeps a fixed inputDelayTicks at any latency", async () => {
    const game = await gameFrom(`export default { sync: "rollback", inputDelayTicks: 4,
      tick: (s = -1, inputs, ctx) => (inputs.some((input) => input.kind === "event") ? ctx.tick : s) }`);
    for (const latencyMs of [0, 100]) {
      const match = createMatch(game, { network: { latencyMs } });
      const ann = await match.join();
      await match.run(120);
      const { tick } = ann;
      ann.sendEvent(1);
      await match.run(30);
      expect(match.state - tick).toBe(5);
    }
  });

  it("raises no false alarm at 300 ms, then one that names the field when a byte is altered", async () => {
    const match = createMatch(skirmishGame, { network: { latencyMs: 150, jitterMs: 20 } });
    const clients = [await match.join(), await match.join()];
    const [ann] = clients;
    const reports: string[] = [];
    ann.on("desync", (report) => reports.push(report));
    const play = async (ticks: number) => {
      for (const n of range(ticks)) {
        for (const client of clients) client.addRPC("Move", { x: Math.sin(n / 9), y: Math.cos(n / 7) });
        if (n % 20 === 0) ann.addRPC("Fire", { angle: n });
        await match.run(1);
      }
    };
    await play(1200);
    expect(clients.map((client) => client.stats.desyncs)).toEqual([0, 0]);
    const core = ann.state;
    ann.confirmed.state.Match.phase ^= 1;
    await play(600);
    expect(clients.map((client) => client.stats.desyncs)).toEqual([1, 0]);
    expect(reports).toEqual([expect.stringMatching(/tick \d+.*Match\.phase.*1.*0/)]);
    expect(ann.confirmed.hash).toBe(match.hashAt(ann.confirmed.tick));
    expect(ann.state).toBe(core);
  });

  it("names the state path when a room's code differs between machines", async () => {
    // Each realm counts for itself, and clients run more ticks than the server. The doctor would reject this.
    const game = await gameFrom(`let runs = 0;
      export default { sync: "rollback", tick: (s, inputs, ctx) => ({ deep: { runs: ++runs } }) }`);
    const match = createMatch(game, { network: { latencyMs: 20 } });
    const ann = await match.join();
    const reports: string[] = [];
    ann.on("desync", (report) => reports.push(report));
    await match.run(100);
    expect(reports).toEqual([expect.stringContaining("state.deep.runs")]);
  });
});

describe.each(MODES)("a world's client ($mode)", (mode) => {
  const start = async (options = {}) => {
    const match = createMatch(skirmishGame, { ...mode, network: { latencyMs: 40 }, ...options });
    const [ann, bob] = [await match.join(), await match.join()];
    await match.run(60);
    return { match, ann, bob };
  };

  it("drains inputs once a tick, and hears each signal predicted and verified once", async () => {
    const { match, ann, bob } = await start();
    const stages = { Predicted: 0, Verified: 0, Cancelled: 0 };
    for (const stage of ["Predicted", "Verified", "Cancelled"] as const) {
      bob.signal<{ slot: number }>("Fired")[stage].subscribe(({ data }) => (stages[stage] += data.slot));
    }
    let drains = 0;
    const stop = bob.drainInputs((_, addRPC) => {
      addRPC("Move", { x: 1, y: Number.NaN });
      if (drains++ % 10 === 0) addRPC("Fire", { angle: 1 });
    });
    await match.run(100);
    stop();
    await match.run(30);
    expect([ann.slot, bob.slot]).toEqual([0, 1]);
    expect(Math.abs(drains - 100)).toBeLessThanOrEqual(1);
    const shots = Math.ceil(drains / 10);
    expect(stages).toEqual({ Predicted: shots, Verified: shots, Cancelled: 0 });
    expect([...ann.state.Player.shots]).toEqual([0, shots, 0, 0]);
    expect(ann.confirmed.hash).toBe(match.hashAt(ann.confirmed.tick));
  });

  it("gains no speed by sending faster, and loses nothing by it", async () => {
    const { match, ann } = await start();
    for (const _ of range(100)) ann.addRPC("Fire", { angle: 0 });
    await match.run(30);
    expect(match.state.Player.shots[0]).toBeLessThanOrEqual(30 + 8);
    await match.run(90);
    expect(match.state.Player.shots[0]).toBe(100);
  });

  it("cannot send a server event, or an input for another slot", async () => {
    const { match, ann } = await start();
    expect(() => ann.addRPC("SetPhase", { phase: 9 })).toThrow("Only the server");
    expect(() => ann.addRPC("Fier")).toThrow("not an input");
    ann.sendEvent(["SetPhase", { phase: 9 }]);
    ann.sendEvent(["PlayerLeft", { slot: 1 }]);
    ann.sendEvent(["Fire", { angle: 0, playerSlot: 1 }]);
    ann.send({ SetPhase: { phase: 9 } });
    ann.addRPC("Fire");
    await match.run(30);
    expect(match.faults.map((fault) => fault.code)).toEqual(Array(4).fill("bad-input"));
    for (const core of [match.state, ann.state]) {
      expect([core.Match.phase, core.Moving.length >= 2, ...core.Player.shots]).toEqual([
        0,
        true,
        1,
        0,
        0,
        0,
      ]);
    }
  });

  it("runs the server's hooks", async () => {
    const calls: unknown[] = [];
    const { match, ann, bob } = await start({
      hooks: {
        onPlayerJoin: (ctx: any, { slot }: any) => ctx.emitServerEvent("SetPhase", { phase: slot + 1 }),
        onPlayerLeave: (_: any, { slot }: any, reason: string) => void calls.push([slot, reason]),
        onInput: (_: any, { slot }: any, { name, data }: any) =>
          !(name === "Fire" && slot === 0 && data.angle > 1),
      },
    });
    for (const angle of [1, 2, 1]) ann.addRPC("Fire", { angle });
    bob.leave();
    await match.run(30);
    expect([ann.state.Match.phase, ann.state.Player.shots[0], calls]).toEqual([2, 2, [[1, "left"]]]);
  });

  it("loses only the input that makes a system throw", async () => {
    const { match, ann, bob } = await start();
    ann.addRPC("Fire", { angle: 666 });
    bob.addRPC("Fire", { angle: 1 });
    await match.run(90);
    expect(match.faults).toMatchObject([
      { sender: ann.id, message: expect.stringMatching(/jammed[\s\S]*game\.ts:\d+/) },
    ]);
    expect([...ann.state.Player.shots]).toEqual([0, 1, 0, 0]);
    expect([ann.stats.desyncs, ann.confirmed.hash]).toEqual([0, match.hashAt(ann.confirmed.tick)]);
  });
});

describe.each(PREDICTING)("a client's own actions ($mode)", (mode) => {
  it("are predicted once when they have to be sent again on a new link", async () => {
    const { match, ann } = await pair({ ...mode, network: { latencyMs: 75 } });
    await match.run(60);
    ann.sendEvent({ once: 1 });
    await match.run(2);
    match.drop(ann);
    match.restore(ann);
    for (const _ of range(60)) {
      await match.run(1);
      expect(storyOf(ann.state, ann.id).length).toBeLessThanOrEqual(2);
    }
    expect(storyOf(ann.state, ann.id)).toEqual(["join", { once: 1 }]);
  });

  it("land on the tick predicted although a busy page runs its timers late", async () => {
    const { match, ann } = await pair({ ...mode, network: { latencyMs: 40 } });
    await match.run(60);
    const [confirmed, cancelled] = [eventsOf(ann), eventsOf(ann, "cancelled")];
    match.hide(ann, 70);
    for (const echo of range(20)) {
      ann.sendEvent({ echo });
      await match.run(13);
    }
    await match.run(30);
    expect([confirmed.length, cancelled]).toEqual([20, []]);
  });

  it("have their unconfirmed events cancelled when it leaves", async () => {
    const { match, ann } = await pair({ ...mode, network: { latencyMs: 75 } });
    const [predicted, cancelled] = [eventsOf(ann, "predicted"), eventsOf(ann, "cancelled")];
    ann.sendEvent({ echo: 1 });
    await match.run(4);
    ann.leave();
    expect([predicted.length, cancelled]).toEqual([1, predicted]);
  });

  it("are on time at once after it returns to a room that stood empty", async () => {
    const match = createMatch(recorderGame, { ...mode, graceMs: 500, network: { latencyMs: 20 } });
    const ann = await match.join();
    await match.run(60);
    match.drop(ann);
    await match.run(600);
    match.restore(ann);
    await match.run(20);
    expect(ann.status).toBe("connected");
    expect(ann.tick - ann.confirmed.tick).toBeLessThanOrEqual(5);
  });
});

it("takes back the first sending of an event at once, although no update comes to correct it", async () => {
  const game = await gameFrom(`export default { predict: true, sendRate: 2,
    tick: (s = 0, inputs) => s + inputs.filter((input) => input.kind === "event").length }`);
  const match = createMatch(game, { network: { latencyMs: 200 } });
  const ann = await match.join();
  await match.run(60);
  ann.sendEvent(1);
  await match.run(2);
  match.drop(ann);
  match.restore(ann, { latencyMs: 5 });
  const counts = new Set<number>();
  ann.on("state", (count) => counts.add(count));
  await match.run(90);
  expect([Math.max(...counts), ann.state]).toEqual([1, 1]);
});

it("stops predicting a held input that the server has refused, under rollback", async () => {
  const { match, ann } = await pair({
    sync: "rollback",
    network: { latencyMs: 50 },
    hooks: { onInput: () => false },
  });
  ann.send({ dx: 1 });
  await match.run(60);
  const { rollbacks } = ann.stats;
  await match.run(60);
  expect([ann.state.x[ann.id], ann.stats.rollbacks]).toEqual([0, rollbacks]);
});
