import { createMatch } from "tickwork/testing";
import { describe, expect, it } from "vitest";
import { eventsOf, gameFrom, MODES, pair, range, recorderGame, storyOf } from "./fixtures/matches.ts";

const network = { latencyMs: 40, jitterMs: 10 };

describe.each(MODES)("a link that fails ($mode)", (mode) => {
  it.each([
    ["drop", 0],
    ["drop", 580],
    ["stall", 120],
    ["stall", 400],
    ["stall", 580],
  ] as const)(
    "is unseen by the game after a %s of %i ticks, and no event is lost or doubled",
    async (fault, ticks) => {
      const { match, ann, bob } = await pair({ ...mode, network });
      const heard = eventsOf(ann);
      let sent = 0;
      const talk = async (count: number) => {
        for (const n of range(count)) {
          if (n % 4 === 0) for (const client of [ann, bob]) client.sendEvent({ echo: sent });
          if (n % 4 === 0) sent++;
          await match.run(1);
        }
      };
      await talk(21);
      match[fault](ann);
      await talk(ticks);
      match.restore(ann);
      await talk(20);
      await match.run(120);
      expect(storyOf(match.state, ann.id)).toEqual(["join", ...range(sent).map((echo) => ({ echo }))]);
      for (const { id } of [ann, bob])
        expect(heard.filter(({ from }) => from === id).map(({ echo }) => echo)).toEqual(range(sent));
      expect(ann.confirmed.hash).toBe(match.hashAt(ann.confirmed.tick));
      expect(match.tick - ann.confirmed.tick).toBeLessThan(5);
    },
  );

  it.each(["drop", "stall"] as const)(
    "times out after a long %s, and returns with the same id",
    async (fault) => {
      const { match, ann } = await pair({ ...mode, network });
      const { id } = ann;
      const statuses: string[] = [];
      ann.on("status", (status) => statuses.push(status));
      match[fault](ann);
      await match.run(590);
      expect(storyOf(match.state, id)).toEqual(["join"]);
      await match.run(90);
      expect(storyOf(match.state, id)).toEqual(["join", "timeout"]);
      ann.sendEvent({ sent: "while away" });
      match.restore(ann);
      await match.run(60);
      expect(storyOf(match.state, id)).toEqual(["join", "timeout", "join", { sent: "while away" }]);
      expect([ann.id, statuses]).toEqual([id, ["reconnecting", "connected"]]);
    },
  );

  it("gives way to a new connection while the old one still looks open", async () => {
    const { match, ann, bob } = await pair({ ...mode, network });
    match.stall(ann);
    bob.sendEvent({ echo: "missed" });
    await match.run(20);
    const reloaded = await match.join({ as: ann });
    const heard = eventsOf(reloaded);
    reloaded.sendEvent({ n: 1 });
    match.restore(ann);
    await match.run(20);
    expect([reloaded.id, ann.status, ann.error?.code]).toEqual([ann.id, "closed", "replaced"]);
    expect(storyOf(match.state, ann.id)).toEqual(["join", { n: 1 }]);
    expect(heard).toEqual([{ echo: "missed", from: bob.id }]);
  });
});

it("caps what waits for a client that stops reading, and resyncs it afterwards", async () => {
  const game = await gameFrom(
    `export default { tick: (s, inputs, ctx) => Array.from({ length: 200 }, () => ctx.random()) }`,
  );
  const match = createMatch(game, { graceMs: 120_000, limits: { sendQueueBytes: 20_000 } });
  const [ann, bob] = [await match.join(), await match.join()];
  const bytesTo = (client: typeof ann) =>
    match.received(client).reduce((sum, packet) => sum + packet.length, 0);
  const before = bytesTo(ann);
  let bobsUpdates = 0;
  bob.on("state", () => bobsUpdates++);
  match.stall(ann);
  await match.run(3600);
  expect(bytesTo(ann) - before).toBeLessThan(20_000 + 3 * before);
  expect(bobsUpdates).toBe(3600);
  match.restore(ann);
  await match.run(10);
  expect([ann.tick, ann.state]).toEqual([match.tick, match.state]);
});

it("rejoins a client that missed more events than are kept, rather than leave a gap unmarked", async () => {
  const { match, ann, bob } = await pair({ limits: { sendQueueBytes: 2000 } });
  match.drop(ann);
  for (const echo of range(100)) bob.sendEvent({ echo });
  await match.run(30);
  match.restore(ann);
  await match.run(30);
  expect([storyOf(match.state, ann.id), ann.status]).toEqual([["join", "timeout", "join"], "connected"]);
});

it("delivers a state of several megabytes, in parts", async () => {
  const game = await gameFrom(
    `export default { init: () => Array.from({ length: 300_000 }, () => Math.random()), tick: (s) => s }`,
  );
  const match = createMatch(game);
  const ann = await match.join();
  expect(ann.confirmed.hash).toBe(match.hashAt(ann.tick));
  expect(match.received(ann).length).toBeGreaterThan(10);
});

describe("an honest client", () => {
  it("paces a burst within the server's limits, and loses nothing", async () => {
    const match = createMatch(
      await gameFrom(`export default { tick(s = 0, inputs) {
      for (const { kind, data } of inputs) if (kind === "event" && data.n === s) s++;
      return s;
    } }`),
    );
    const ann = await match.join();
    for (const n of range(5000)) ann.sendEvent({ n, padding: "x".repeat(n % 500 === 0 ? 16_000 : 0) });
    for (const _ of range(1800)) {
      ann.send({});
      await match.run(1);
    }
    expect([ann.status, match.state]).toEqual(["connected", 5000]);
  });

  it("throws at the call what the server would refuse", async () => {
    const ann = await createMatch(recorderGame).join();
    expect(() => ann.sendEvent("x".repeat(16_383))).toThrow(
      expect.objectContaining({ code: "message-too-large" }),
    );
    expect(() => ann.send(JSON.parse("[".repeat(33) + "]".repeat(33)))).toThrow("nested more than 32");
    ann.sendEvent("x".repeat(16_382));
    ann.sendEvent(JSON.parse("[".repeat(32) + "]".repeat(32)));
  });
});
