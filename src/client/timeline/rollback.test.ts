import { createMatch } from "tickwork/testing";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { Device } from "../../adapters/simulated/device.ts";
import { gameFrom, pair, range, skirmishGame } from "../../host/fixtures/matches.ts";
import { Predictor } from "./predictor.ts";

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
