import { createMatch, type LoadedGame } from "tickwork/testing";
import { beforeEach, describe, expect, it } from "vitest";
import { startServer } from "../adapters/node/fixtures/loopback.ts";
import { gameFrom, MODES, range, skirmishGame } from "../host/fixtures/matches.ts";
import { virtualSite } from "./fixtures/virtual-site.ts";

const SOURCE = `export default {
  tickRate: 20,
  init: () => ({ story: [] }),
  tick(state, inputs, ctx) {
    for (const { kind, id, from, data, reason } of inputs) {
      state.story.push([kind, id ?? from, reason ?? ""].join(" ").trim());
      if (data?.kick) ctx.kick(data.kick, data);
      if (data?.report) ctx.report(1);
      if (data?.end) ctx.end("secret result", { announce: data.end });
    }
    return state;
  },
};`;
const games = {} as { story: LoadedGame };
beforeEach(async () => {
  games.story ??= await gameFrom(SOURCE);
});

describe("setup", () => {
  it("is awaited once, with a server that works", async () => {
    const made: boolean[] = [];
    const { server } = await startServer({
      games,
      setup: async (server) => made.push(await server.room("story", "hall").create()),
    });
    expect([made, server.rooms().map(({ key }) => key)]).toEqual([[true], ["hall"]]);
  });

  it("stops the start if it throws", async () => {
    const setup = () => Promise.reject(new Error("no database"));
    await expect(startServer({ games, setup })).rejects.toThrow("The config's setup threw: no database");
  });
});

it("gives every hook the server, and keeps it out of a report's JSON", async () => {
  const given = new Map<string, any>();
  const names = ["admit", "onPlayerJoin", "onPlayerLeave", "onInput", "onReport", "onMatchEnd"];
  const hooks = Object.fromEntries(names.map((name) => [name, (first) => given.set(name, first) && true]));
  hooks.authenticate = (request) => given.set("authenticate", request) && { id: request.token };
  const { start, join, run } = virtualSite({ games, hooks, createRunner: undefined });
  const { server } = await start("a");
  const [ann, bob] = [await join("ann"), await join("bob")];
  void bob.leave();
  await run(200);
  ann.sendEvent({ report: true, end: 1 });
  await run(500);
  expect([...given.values()].map((first) => first.server === server)).toEqual(Array(7).fill(true));
  expect(Object.keys(given.get("onReport")).sort()).toEqual(["data", "game", "id", "key", "roomId"]);
});

describe("a room, from any node", () => {
  it("shows its state, in memory or not, and says if there is none", async () => {
    const { start, join, finish, run } = virtualSite({ games: { ...games, skirmish: skirmishGame } });
    const a = await start("a");
    const [ann] = [await join("ann"), await join("bob", "main", { game: "skirmish" })];
    const b = await start("b");
    for (const { server } of [a, b]) {
      expect(await finish(server.room("story", "main").state())).toEqual({ story: ["join ann"] });
      const core: any = await finish(server.room("skirmish", "main").state());
      expect([...core.Moving].length).toBe(1);
    }
    expect(b.server.rooms()).toEqual([]);
    void ann.leave();
    await run(200);
    await a.kill();
    expect(await finish(b.server.room("story", "main").state())).toEqual({
      story: ["join ann", "leave ann left"],
    });
    await expect(finish(b.server.room("story", "other").state())).rejects.toMatchObject({
      code: "no-such-room",
    });
  });

  it("kicks with a reason, and no crash undoes that or a ban of someone absent", async () => {
    const { start, join, finish, run } = virtualSite({ games });
    const a = await start("a");
    const ann = await join("ann");
    const room = (await start("b")).server.room("story", "main");
    await finish(room.kick("ann", { reason: "Mind <your> language", banMs: 60_000 }));
    await run(500);
    await finish(room.kick("bob", { banMs: Infinity }));
    await a.kill();
    expect(ann.error).toMatchObject({ code: "kicked", message: "Mind <your> language" });
    expect(await finish(room.state())).toEqual({ story: ["join ann", "leave ann left"] });
    for (const id of ["ann", "bob"]) await expect(join(id)).rejects.toMatchObject({ code: "banned" });
    await expect(room.kick("ann", { reason: 5 as never })).rejects.toThrow(/reason/);
  });
});

it.each(MODES)(
  "tells pages a kick's reason and what an end announces, and not its result ($mode)",
  async (mode) => {
    const match = createMatch(games.story, mode);
    const [ann, bob, cy, fan] = [
      await match.join(),
      await match.join(),
      await match.join(),
      await match.join({ spectate: true }),
    ];
    match.send({ kick: cy.id, reason: "Too rough" });
    await match.run(5);
    expect([cy.error?.message, cy.result, ann.result]).toEqual(["Too rough", undefined, undefined]);
    match.drop(bob);
    match.send({ end: { winner: "ann" } });
    await match.run(20);
    match.restore(bob);
    await match.run(20);
    expect([ann, bob, fan].map(({ result }) => result)).toEqual(Array(3).fill({ winner: "ann" }));
    expect(Buffer.concat(match.received(ann)).includes("secret result")).toBe(false);
    expect(() => match.send({})).toThrow(/ended/);
  },
);

it("keeps profiles for the server's own code, and loses no change that two nodes make at once", async () => {
  const { start, finish } = virtualSite({ games });
  const wins = [await start("a"), await start("b")].map(({ server }) =>
    server.profile<number>("wins", "ann"),
  );
  expect(await finish(wins[0].get())).toBeUndefined();
  await finish(Promise.all(range(20).map((n) => wins[n % 2].update((count = 0) => count + 1))));
  await expect(wins[0].update(() => "é".repeat(40_000) as never)).rejects.toMatchObject({
    code: "profile-too-large",
  });
  await expect(wins[0].update(() => undefined as never)).rejects.toMatchObject({ code: "bad-profile" });
  expect(await finish(wins[1].get())).toBe(20);
  await finish(wins[1].delete());
  expect(await finish(wins[0].get())).toBeUndefined();
});
