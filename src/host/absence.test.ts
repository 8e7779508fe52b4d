import { createMatch, type MatchOptions } from "tickwork/testing";
import { describe, expect, onTestFinished, test } from "vitest";
import { eventsOf, gameFrom, MODES, pair, storyOf } from "./fixtures/matches.ts";

const SOURCE = `export default {
  init: () => ({ score: 0, leaves: [], chatter: null }),
  tick(state, inputs, ctx) {
    for (const input of inputs) {
      if (input.kind === "leave") state.leaves.push(input.reason);
      if (input.kind !== "event") continue;
      if (input.data.chatter) state.chatter = input.data.chatter;
      if (input.data.score) ctx.emit({ score: (state.score = input.data.score) });
      if (input.data.end) ctx.end();
    }
    if (state.chatter === "all") ctx.emit("x".repeat(3400));
    else if (state.chatter) ctx.emitTo(state.chatter, "x".repeat(3400));
    return state;
  },
};`;

async function play(options: MatchOptions = {}) {
  const match = createMatch(await gameFrom(SOURCE), options);
  onTestFinished(() => match.close());
  const [ann, bob] = [await match.join(), await match.join()];
  await match.run(30);
  return { match, ann, bob };
}

describe.each(MODES)("under $mode", ({ sync, predict }) => {
  test.each(["drop", "stall"] as const)(
    "a player who is away (%s) as the room ends gets its last state and events",
    async (how) => {
      const { match, ann, bob } = await play({ sync, predict, network: { latencyMs: 30 } });
      const heard = eventsOf(bob);
      match[how](bob);
      ann.sendEvent({ score: 1 });
      await match.run(20);
      ann.sendEvent({ score: 2, end: true });
      await match.run(how === "drop" ? 60 : 400);
      match.restore(bob);
      await match.run(60);
      expect([bob.status, bob.error?.code]).toEqual(["closed", "ended"]);
      expect([bob.state.score, bob.tick]).toEqual([2, match.tick]);
      expect(heard).toEqual([{ score: 1 }, { score: 2 }]);
    },
  );

  test("one who has missed more events than are kept still gets the last state, and the last events", async () => {
    const { match, ann, bob } = await play({ sync, predict, limits: { sendQueueBytes: 64 * 1024 } });
    const away = [bob, await match.join()].map((client) => ({ client, heard: eventsOf(client) }));
    for (const { client } of away) match.drop(client);
    ann.sendEvent({ chatter: "all" });
    await match.run(40);
    ann.sendEvent({ score: 2, end: true });
    await match.run(20);
    for (const { client, heard } of away) {
      match.restore(client);
      await match.run(120);
      expect([client.error?.code, client.state.score]).toEqual(["ended", 2]);
      expect(heard).toContainEqual({ score: 2 });
    }
  });

  test("an ended room shows a newcomer nothing", async () => {
    const { match, ann } = await play({ sync, predict });
    ann.sendEvent({ end: true });
    await match.run(20);
    await expect(match.join()).rejects.toMatchObject({ code: "ended" });
    await expect(match.join({ spectate: true })).rejects.toMatchObject({ code: "ended" });
  });

  test("a hidden tab notices a dead link in time to keep its seat", async () => {
    const { match, ann } = await pair({ sync, predict });
    match.hide(ann, 1600);
    await match.run(120);
    match.stall(ann);
    await match.run(10 * 60);
    expect(ann.status).toBe("reconnecting");
    match.restore(ann);
    await match.run(120);
    expect(storyOf(match.state, ann.id)).toEqual(["join"]);
  });
});

test("private events for one player do not cost an absent one its seat, or its own events", async () => {
  const { match, ann, bob } = await play();
  const [heardByAnn, heardByBob] = [eventsOf(ann), eventsOf(bob)];
  match.drop(bob);
  ann.sendEvent({ chatter: ann.id, score: 1 });
  await match.run(7 * 60);
  match.restore(bob);
  await match.run(30);
  expect(match.state.leaves).toEqual([]);
  expect(heardByBob).toEqual([{ score: 1 }]);
  expect(heardByAnn.length).toBeGreaterThan(7 * 60);
});

test("a player who has missed more events than are kept times out, and comes back by itself", async () => {
  const { match, ann, bob } = await play();
  match.drop(bob);
  ann.sendEvent({ chatter: "all" });
  await match.run(7 * 60);
  match.restore(bob);
  await match.run(30);
  expect(match.state.leaves).toEqual(["timeout"]);
  expect(bob.status).toBe("connected");
});

test("so does one who reloads meanwhile, though that page has never been welcomed", async () => {
  const { match, ann, bob } = await play();
  match.drop(bob);
  void bob.leave();
  ann.sendEvent({ chatter: "all" });
  await match.run(7 * 60);
  expect((await match.join({ as: bob })).status).toBe("connected");
  expect(match.state.leaves).toEqual(["timeout"]);
});
