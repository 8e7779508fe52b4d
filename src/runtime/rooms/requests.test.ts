import type { RequestContext } from "tickwork/server";
import { createMatch } from "tickwork/testing";
import { describe, expect, it } from "vitest";
import { eventsOf, gameFrom, MODES } from "../../host/fixtures/matches.ts";
import type { State } from "../fixtures/realm.ts";
import { realmGame, realmSite } from "../fixtures/realm-site.ts";

const never = () => new Promise<never>(() => {});

it.each(MODES)("answers each request once, under the id that the tick was given ($mode)", async (mode) => {
  const game = await gameFrom(`export default { tick(state = { asked: [], replies: [] }, inputs, ctx) {
    for (const input of inputs) {
      if (input.kind === "event") state.asked.push(ctx.request("double", input.data), ctx.request("double", input.data));
      if (input.kind === "reply") state.replies.push(input);
    }
    return state;
  } };`);
  const ids: string[] = [];
  const requests = { double: async (n: number, { id }: RequestContext) => ids.push(id) && 2 * n };
  const match = createMatch(game, { ...mode, requests, network: { latencyMs: 30 } });
  const ann = await match.join();
  ann.sendEvent(21);
  await match.run(30);
  expect(new Set(ids).size).toBe(2);
  const replies = ids.map((id) => ({ kind: "reply", id, name: "double", data: 42 }));
  expect([match.state, ann.confirmed.state, ann.stats.desyncs]).toEqual([
    { asked: ids, replies },
    match.state,
    0,
  ]);
  const other = createMatch(game, { seed: 2, requests });
  other.send(21);
  await other.run(5);
  expect(new Set(ids.map((id) => id.split("-")[0])).size).toBe(2);
});

describe("a request", () => {
  it("is answered within two ticks on a quiet server", async () => {
    const { join, run } = await realmSite({ requests: { ping: () => "pong" } });
    const ann = await join("ann");
    const [asked, answered]: number[][] = [[], []];
    ann.on("event", (id: string, { tick }: { tick: number }) => id.includes("-") && asked.push(tick));
    ann.on(
      "state",
      ({ story }: State, tick: number) => story.length - 1 > answered.length && answered.push(tick),
    );
    for (let round = 0; round < 10; round++) {
      ann.sendEvent({ ask: "ping" });
      await run(107);
    }
    expect(answered.map((tick, at) => tick - asked[at] <= 2)).toEqual(Array(10).fill(true));
  });

  it("gets an error if it is unknown, too large, throws, answers too much or takes 30 s", async () => {
    let signal: AbortSignal | undefined;
    const { join, run, storyOf, log } = await realmSite({
      requests: {
        fail: () => Promise.reject(new Error("Sold out.")),
        large: () => "-".repeat(20_000),
        hang(_, context) {
          signal = context.signal;
          return never();
        },
      },
    });
    const ann = await join("ann");
    for (const ask of ["hang", "fial", "toString", "fail", "large"]) {
      ann.sendEvent({ ask });
      await run(100);
    }
    await run(29_000);
    expect(signal?.aborted).toBe(false);
    await run(1000);
    expect([signal?.aborted, (await storyOf("main")).slice(1)]).toEqual([
      true,
      [
        expect.stringMatching(/^fial There is no request "fial".*`fail`/),
        expect.stringMatching(/^toString There is no request/),
        "fail Sold out.",
        expect.stringMatching(/^large .*limits.messageBytes/),
        'hang The handler of "hang" took over 30 s.',
      ],
    ]);
    expect(log.join()).toMatch(/a request failed.*Sold out/s);
  });

  it("gets an error at once past the room's limit", async () => {
    const match = createMatch(realmGame, { requests: { hang: never }, limits: { requestsPerRoom: 3 } });
    match.send({ ask: "hang", times: 4 });
    await match.run(3);
    expect(match.state.story).toEqual([expect.stringContaining("limits.requestsPerRoom")]);
  });

  it("is not handled before its tick is durable", async () => {
    let calls = 0;
    const { join, run, store } = await realmSite({ requests: { count: () => ++calls } });
    const ann = await join("ann");
    const [{ commit }, events] = [store, eventsOf(ann)];
    store.commit = () => Promise.reject(new Error("away"));
    ann.sendEvent({ ask: "count" });
    await run(1000);
    expect([events.at(-1), calls]).toEqual([expect.stringContaining("-"), 0]);
    store.commit = commit;
    await run(1000);
    expect(calls).toBe(1);
  });

  it.each(["kill", "stop"] as const)(
    "is handled again under its id after a %s, with nobody there",
    async (how) => {
      const ids: string[] = [];
      const { join, run, a, storyOf } = await realmSite({
        requests: { buy: (item, { id }) => (ids.push(id) === 1 ? never() : item) },
      });
      const ann = await join("ann");
      ann.sendEvent({ ask: "buy", with: "sword" });
      void ann.leave();
      await run(500);
      await a[how]();
      await run(6000);
      expect(ids).toEqual([ids[0], ids[0]]);
      expect(await storyOf("main")).toEqual(["join ANN", "left ann", 'buy "sword"']);
    },
  );

  it("is handled once though its room ends first", async () => {
    const calls: unknown[] = [];
    const { join, run, loop, store } = await realmSite({
      requests: {
        slow: (n) => new Promise((resolve) => loop.clock.setTimer(500, () => resolve(calls.push(n)))),
      },
    });
    const ann = await join("ann");
    ann.sendEvent({ ask: "slow", with: 1 });
    await run(200);
    ann.sendEvent({ ask: "slow", with: 2, end: true });
    await run(10_000);
    expect([calls, await store.games()]).toEqual([[1, 2], []]);
  });
});
