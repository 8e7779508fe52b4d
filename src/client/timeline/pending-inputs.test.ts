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
