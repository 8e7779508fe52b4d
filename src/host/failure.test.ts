import { createMatch } from "tickwork/testing";
import { describe, expect, it } from "vitest";
import { eventsOf, gameFrom, MODES, pair, range, recorderGame, storyOf } from "./fixtures/matches.ts";

describe("a tick that throws", () => {
  it.each(MODES)("loses only the entry that threw, and its emits ($mode)", async (mode) => {
    const { match, ann, bob } = await pair(mode);
    const heard = eventsOf(bob);
    const ticksBefore = match.state.ticks;
    ann.sendEvent({ echo: "lost", boom: true });
    bob.sendEvent({ echo: "kept" });
    await match.run(10);
    expect(match.state.ticks).toBe(ticksBefore + 10);
    expect(heard).toEqual([{ echo: "kept", from: bob.id }]);
    expect(storyOf(match.state, ann.id)).toEqual(["join"]);
    expect(match.faults).toMatchObject([
      { sender: ann.id, message: expect.stringMatching(/boom\n.*recorder\.ts:\d+/) },
    ]);
    for (const client of [ann, bob]) expect(client.confirmed.hash).toBe(match.hashAt(client.confirmed.tick));
    expect(storyOf(ann.state, ann.id)).toEqual(["join"]);
  });

  it("stops repeating a held input that throws or leaves NaN, until it is replaced", async () => {
    const { match, ann } = await pair();
    for (const bad of [null, {}]) {
      ann.send(bad as never);
      await match.run(50);
    }
    expect(match.faults.map((fault) => fault.code)).toEqual(["tick-threw", "not-plain"]);
    ann.send({ dx: 1 });
    await match.run(3);
    expect(match.state.x[ann.id]).toBe(3);
  });

  it("disconnects a sender who keeps at it, at no cost to the other", async () => {
    const { match, ann, bob } = await pair();
    const ticksBefore = match.state.ticks;
    for (const n of range(60)) {
      ann.sendEvent(null);
      bob.sendEvent({ n });
      await match.run(1);
    }
    expect([ann.status, ann.error?.code, bob.status]).toEqual(["closed", "faulty-input", "connected"]);
    expect(storyOf(match.state, ann.id)).toEqual(["join", "left"]);
    expect(storyOf(match.state, bob.id)).toHaveLength(61);
    expect(match.state.ticks).toBe(ticksBefore + 60);
  });

  it("disconnects nobody for a bug that everyone meets", async () => {
    const { match, ann, bob } = await pair();
    for (const _ of range(200)) {
      for (const client of [ann, bob]) client.sendEvent({ boom: true });
      await match.run(1);
    }
    expect([ann.status, bob.status]).toEqual(["connected", "connected"]);
  });

  it("never holds a forbidden API against a player", async () => {
    const match = createMatch(
      await gameFrom(
        `export default { tick: (s = 0, inputs) => inputs.some((i) => i.kind === "event") ? Date.now() : s }`,
      ),
    );
    const [ann] = [await match.join(), await match.join()];
    for (const _ of range(100)) {
      ann.sendEvent(1);
      await match.run(1);
    }
    expect([ann.status, match.faults[0].code]).toEqual(["connected", "forbidden-api"]);
  });

  it("refuses a join that throws, and holds no place for it", async () => {
    const { match, ann } = await pair();
    ann.sendEvent({ closeIt: true });
    await match.run(1);
    await expect(match.join()).rejects.toMatchObject({ code: "join-failed" });
    await match.run(700);
    expect(match.state.log.map((entry) => entry.kind)).toEqual(["join", "join", "event"]);
  });

  it.each(MODES)(
    "is skipped if nobody caused it, and its entries wait for the next ($mode)",
    async (mode) => {
      const game = await gameFrom(`export default { tick(s = [], inputs, ctx) {
      if (ctx.tick >= 40 && ctx.tick < 60) throw new Error("bad patch");
      for (const input of inputs) if (input.kind === "event") s.push([input.data, ctx.tick]);
      return s;
    } }`);
      const match = createMatch(game, mode);
      const ann = await match.join();
      await match.run(45);
      ann.sendEvent("patient");
      await match.run(45);
      expect(match.faults.map(({ tick, sender }) => [tick, sender])).toEqual(
        range(20).map((n) => [40 + n, undefined]),
      );
      expect([match.tick, ann.confirmed.state]).toEqual([90, [["patient", 60]]]);
    },
  );

  it("stops the room after 60 skips in a row; new code resumes it with its state, players and events", async () => {
    const { match, ann, bob } = await pair();
    ann.sendEvent({ breakIt: true });
    await match.run(5);
    const brokenAt = match.tick - 4;
    bob.sendEvent({ sent: "while skipping" });
    await match.run(2000);
    bob.sendEvent({ sent: "while stopped" });
    expect(match.tick).toBe(brokenAt + 60);
    expect(match.faults.at(-1)).toMatchObject({ code: "room-stopped" });
    expect([bob.status, bob.error?.code]).toEqual(["stopped", "room-stopped"]);
    await expect(match.join()).rejects.toMatchObject({ code: "room-stopped" });

    match.reload(await gameFrom(`export default { tick(s, inputs) { s.log.push(...inputs); return s; } }`));
    await match.run(360);
    expect([ann.status, bob.status, bob.error]).toEqual(["connected", "connected", undefined]);
    expect(storyOf(bob.state, bob.id)).toEqual([
      "join",
      { sent: "while skipping" },
      { sent: "while stopped" },
    ]);
  });
});

it("stops a room whose tick never returns with no entries, and keeps the state from before it", async () => {
  const game = await gameFrom(
    `export default { tick(s = 0, _, ctx) { while (ctx.tick === 9); return s + 1; } }`,
  );
  const match = createMatch(game, { stuckMs: 400 });
  const ann = await match.join();
  ann.send(1);
  await match.run(20);
  expect(match.faults.map((fault) => fault.code)).toEqual([
    expect.stringMatching(/timeout|interrupted/),
    "room-stopped",
  ]);
  expect([match.tick, match.state, ann.status]).toEqual([8, 9, "stopped"]);
});

it.each(MODES)("carries state and connections over to new code, or changes nothing ($mode)", async (mode) => {
  const match = createMatch(recorderGame, { ...mode, network: { latencyMs: 30 } });
  const ann = await match.join();
  const statuses: string[] = [];
  ann.on("status", (status) => statuses.push(status));
  ann.send({ dx: 1 });
  await match.run(30);
  const refusing = await gameFrom(
    `export default { migrate() { throw new Error("cannot"); }, tick: (s) => s }`,
  );
  expect(() => match.reload(refusing)).toThrow("cannot");
  await match.run(1);
  const { tick, state } = match;
  match.reload(
    await gameFrom(`export default {
      migrate: (old) => ({ far: Object.values(old.x)[0] }),
      tick(s, inputs) { for (const { kind, data } of inputs) if (kind === "input") s.far += 100 * data.dx; return s; },
    }`),
  );
  await match.run(30);
  expect(match.state).toEqual({ far: state.x[ann.id] + 3000 });
  expect(ann.confirmed.state).toEqual(match.stateAt(ann.confirmed.tick));
  expect(match.stateAt(tick)).toEqual(state);
  expect([statuses, ann.stats.desyncs]).toEqual([[], 0]);
});
