import { createMatch } from "tickwork/testing";
import { describe, expect, it } from "vitest";
import {
  eventsOf,
  gameFrom,
  MODES,
  pair,
  range,
  recorderGame,
  storyOf,
} from "../../host/fixtures/matches.ts";

const PREDICTING = MODES.slice(1);
/** TICKWORK_FULL=1 hides a page for longer, and stalls one until 16 bits of its tick have wrapped. */
const [HIDDEN_MINUTES, LONG_STALL_TICKS] = process.env.TICKWORK_FULL ? [10, 65_536] : [2, 4096];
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
    [`fire once a minute for ${HIDDEN_MINUTES} minutes`, 60_000, HIDDEN_MINUTES * 3600],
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

  it.each([128, 256, LONG_STALL_TICKS])("is back in step after a stall of %i ticks", async (ticks) => {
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

it.each(MODES)("shows the last state of a room that has ended, and no guess ($mode)", async (mode) => {
  const game = await gameFrom(`export default {
    tick(state = { ticks: 0, winner: null }, inputs, ctx) {
      state.ticks++;
      state.winner ??= inputs.find((input) => input.kind === "event")?.from ?? null;
      if (state.winner) ctx.end();
      return state;
    },
  };`);
  const match = createMatch(game, { ...mode, network: { latencyMs: 50 } });
  const [ann, bob] = [await match.join(), await match.join()];
  let drawn: unknown;
  ann.on("state", (state) => {
    drawn = state;
  });
  await match.run(30);
  bob.sendEvent("win");
  await match.run(60);
  expect(match.state).toMatchObject({ winner: bob.id });
  expect([ann.error?.code, ann.tick]).toEqual(["ended", match.tick]);
  expect([drawn, ann.state, bob.state]).toEqual([match.state, match.state, match.state]);
  match.close();
});
