import { createMatch } from "tickwork/testing";
import { beforeEach, expect, it } from "vitest";
import { join, startServer } from "../../adapters/node/fixtures/loopback.ts";
import { gameFrom } from "../../host/fixtures/matches.ts";

const SOURCE = `export default {
  init: () => ({ errors: [] }),
  tick(state, inputs, ctx) {
    for (const { kind, data, error } of inputs) {
      if (kind === "reply") state.errors.push(error ?? null);
      if (kind === "event" && data === "date") ctx.setTimer("bell", new Date(5));
      else if (kind === "event" && data === "map") ctx.request("row", { by: new Map([[1, 2]]) });
      else if (kind === "event" && typeof data === "number") ctx.setTimer("bell", data);
      else if (kind === "event") ctx.request(data);
    }
    return state;
  },
};`;

let game: Awaited<ReturnType<typeof gameFrom>>;
beforeEach(async () => {
  game ??= await gameFrom(SOURCE);
});

it("tells a room where its handler's answer is not JSON, and the message of a plain object that it threw", async () => {
  const requests = {
    row: () => ({ rows: [{ id: 5n }] }),
    plain: () => Promise.reject({ message: "No such table", code: 5 }),
  };
  const match = createMatch(game, { requests });
  const ann = await match.join();
  for (const name of Object.keys(requests)) {
    ann.sendEvent(name);
    await match.run(10);
  }
  expect(match.state).toEqual({
    errors: [expect.stringMatching(/^answer\.rows\[0\]\.id is a bigint/), "No such table"],
  });
  match.close();
});

it("refuses what JSON would turn into {}, in an answer and in a request", async () => {
  class Purse {
    #gold = 5;
    get gold() {
      return this.#gold;
    }
  }
  const requests = {
    scores: () => ({ scores: new Map([["ann", 1]]) }),
    response: () => new Response("{}"),
    purse: () => [new Purse()],
    fine: () => [{}, new Date(0), new (class Ping {})(), new Uint8Array(0)],
  };
  const match = createMatch(game, { requests });
  const ann = await match.join();
  for (const name of [...Object.keys(requests), "map"]) {
    ann.sendEvent(name);
    await match.run(10);
  }
  expect(match.state).toEqual({
    errors: [
      expect.stringMatching(/^answer\.scores is a Map.*Object\.fromEntries/),
      expect.stringMatching(/^answer is a Response/),
      expect.stringMatching(/^answer\[0\] is a Purse/),
      null,
    ],
  });
  expect(match.faults.at(-1)?.message).toContain("request.by is a Map");
  match.close();
});

it.each(["emit", "report", "end"])("refuses a Set given to ctx.%s", async (method) => {
  const { game } = await gameFrom(
    `export default { tick: (_, __, ctx) => (ctx.${method}([new Set([1])]), 0) };`,
  );
  const step = () => game.create(new Uint8Array(16)).step({ tick: 0, entries: [], skipped: false });
  expect(step).toThrow("[0] is a Set");
});

it.each([
  [5000, /now \+ 5000/],
  [1_700_000_000, /seconds/],
  [0, undefined],
  [1_500_000_000_000, undefined],
])("tells a delay or a count of seconds from a timer's moment: %d", async (atMs, error) => {
  const match = createMatch(game);
  (await match.join()).sendEvent(atMs);
  await match.run(10);
  expect(match.faults).toMatchObject(
    error ? [{ code: "bad-timer", message: expect.stringMatching(error) }] : [],
  );
  match.close();
});

it("says that the server is closed, whatever is asked of it", async () => {
  const { server } = await startServer({ games: { game }, workers: 0 });
  const [room, profile] = [server.room("game", "final"), server.profile("hero", "ann")];
  await server.close();
  const calls = [
    ...[room.create, room.state, room.end, room.recording, profile.get, profile.delete],
    ...[() => room.send(1), () => room.kick("ann"), () => profile.update(() => 1)],
    ...[() => server.recording("id"), () => server.listen({ port: 0 })],
  ];
  for (const call of calls) await expect(call()).rejects.toMatchObject({ code: "server-closed" });
});

it("says that a timer was given a Date", async () => {
  const match = createMatch(game);
  (await match.join()).sendEvent("date");
  await match.run(10);
  expect(match.faults).toMatchObject([{ message: expect.stringContaining("it got a Date") }]);
  match.close();
});

it("names the part at fault in what the server's own code gives", async () => {
  const { server, url, log } = await startServer({
    games: { game },
    options: () => ({ stake: 5n }),
    hooks: { authenticate: ({ token }) => ({ id: "ann", data: token && { gold: 5n } }) },
  });
  await expect(join(url)).rejects.toThrow("options.stake is a bigint");
  await expect(join(url, { token: "rich" })).rejects.toMatchObject({ code: "unauthenticated" });
  expect(log.join()).toMatch(/authenticate failed.*data\.gold is a bigint/);

  const room = server.room("game", "final");
  for (const roster of [["ann"], [null], [{ id: 5 }], "ann"])
    await expect(room.create({ roster } as never)).rejects.toMatchObject({ code: "bad-roster" });
  expect(await room.create({ roster: [{ id: "ann" }] })).toBe(true);
  const cycle: Record<string, unknown> = {};
  cycle.self = cycle;
  await expect(room.send(cycle)).rejects.toThrow("event.self is a cycle");
});
