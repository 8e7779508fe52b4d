import { createMatch } from "tickwork/testing";
import { describe, expect, it, vi } from "vitest";
import { Refusal } from "../../core/protocol/refusal.ts";
import { eventsOf, gameFrom, MODES, range } from "../../host/fixtures/matches.ts";
import { realmSite } from "../fixtures/realm-site.ts";

const portalSource = (name: string) => `export default {
  init: ({ key }) => ({ name: "${name} " + key, joins: [], held: null, events: [] }),
  tick(state, inputs, ctx) {
    for (const input of inputs) {
      if (input.kind === "join") state.joins.push(input.transfer?.door ?? null);
      if (input.kind === "input") state.held = input.data;
      if (input.kind === "event" && input.data.key) ctx.transfer(input.from, input.data);
      else if (input.kind === "event") state.events.push(input.data);
    }
    return state;
  },
};`;

it.each(MODES)(
  "moves a page there and back, and each of its events is taken once or rejected ($mode)",
  async (mode) => {
    const match = createMatch(await gameFrom(portalSource("portal")), {
      ...mode,
      network: { latencyMs: 30 },
    });
    const [ann, bob] = [await match.join(), await match.join()];
    const [heard, rejected]: unknown[][] = [[], []];
    ann.on("room", (key, game) => heard.push([key, game, ann.room, ann.state.name]));
    ann.on("status", (status) => heard.push(status));
    ann.on("rejected", (event) => rejected.push(event));
    ann.send("north");
    for (const n of range(120)) {
      if (n % 60 === 0) ann.sendEvent({ key: n === 0 ? "cave" : "main", data: { door: n } });
      ann.sendEvent(n);
      await match.run(1);
    }
    await match.run(30);
    expect(heard).toEqual(["cave", "main"].map((key) => [key, "match", key, `portal ${key}`]));
    const cave: any = await match.server.room("match", "cave").state();
    expect([cave.joins, cave.held, ann.confirmed.state.joins]).toEqual([[0], "north", [null, null, 60]]);
    expect([...cave.events, ...match.state.events, ...rejected].sort((a, b) => a - b)).toEqual(range(120));
    expect([ann.stats.desyncs, bob.stats.desyncs, match.faults]).toEqual([0, 0, []]);
  },
);

it("moves a page to a game with other code and another sync", async () => {
  const dungeon = await gameFrom(portalSource("dungeon").replace("init:", 'sync: "rollback", init:'));
  const match = createMatch(await gameFrom(portalSource("town")), { games: { dungeon }, predict: true });
  const ann = await match.join();
  ann.send("north");
  ann.sendEvent({ game: "dungeon", key: "main" });
  await match.run(60);
  expect([ann.mode, ann.state.name, ann.state.held, ann.isOutdated]).toEqual([
    "rollback",
    "dungeon main",
    null,
    false,
  ]);
});

describe("a transfer", () => {
  const go = (key: string, data: unknown = "north") => ({ go: { key, data } });

  it("takes the account's data and its profile to another node, and the page hears its join's events", async () => {
    const { join, run, storyOf, b } = await realmSite();
    const ann = await join("ann", "town");
    const events = eventsOf(ann);
    await run(100);
    ann.sendEvent({ spend: 30, ...go("cave") });
    await run(500);
    expect([ann.room, ann.state.story, b.server.rooms().length]).toEqual(["cave", ["join ANN 70 north"], 1]);
    expect([await storyOf("town"), events.at(-1)]).toEqual([["join ANN", "moved ann"], "hello ann"]);
  });

  it("leaves the player where it is, with the reason, if it cannot be made", async () => {
    const { join, run, finish, a, log } = await realmSite({ hooks: { admit: ({ key }) => key !== "vault" } });
    for (const id of ["x", "y", "z"]) await join(id, "full");
    await join("w", "pub");
    await finish(a.server.room("realm", "pub").kick("ann", { banMs: 60_000 }));
    const ann = await join("ann", "town");
    const asked = [
      { key: "full" },
      { key: "pub" },
      { key: "vault" },
      { key: "town" },
      { key: "" },
      { key: "a", game: "nope" },
    ];
    for (const to of asked) {
      ann.sendEvent({ go: to });
      await run(300);
    }
    const reasons = [
      /full/,
      /banned/,
      /may not enter/,
      /already/,
      /key is 1 to/,
      /no game "nope". The games are: realm, other/,
    ];
    expect([ann.room, ann.state.story.slice(1)]).toEqual([
      "town",
      reasons.map((reason) => expect.stringMatching(reason)),
    ]);
    expect(log.join()).toContain("a transfer failed");
  });

  it("gives the last place to one of two, and moves a player once however often it is asked", async () => {
    const { join, run, storyOf } = await realmSite();
    for (const id of ["x", "y"]) await join(id, "cave");
    const pages = [await join("ann", "town"), await join("bob", "town")];
    for (const page of [...pages, ...pages]) page.sendEvent(go("cave"));
    await run(1000);
    expect(pages.map(({ room }) => room)).toEqual(["cave", "town"]);
    expect((await storyOf("cave")).length).toBe(3);
  });

  it("fails no later than in the tick of the leave, if the player goes first", async () => {
    const { join, run, storyOf } = await realmSite();
    const ann = await join("ann", "town");
    ann.sendEvent(go("cave"));
    await run(22);
    void ann.leave();
    await run(1000);
    expect(await storyOf("town")).toEqual(["join ANN", expect.stringContaining("left before"), "left ann"]);
  });

  it("sends on a page that was away through two moves", async () => {
    const { join, run, a, finish, storyOf } = await realmSite();
    const ann = await join("ann", "town");
    ann.sendEvent(go("cave"));
    await run(5);
    ann.route.drop();
    await run(1000);
    expect(await storyOf("cave")).toEqual(["join ANN 100 north"]);
    await finish(a.server.room("realm", "cave").send({ move: "ann", ...go("pit") }));
    await run(1500);
    ann.route.restore();
    await run(2000);
    expect([ann.room, ann.state.story]).toEqual(["pit", ["join ANN 100 north"]]);
  });

  it("is made though the room ends in the same tick", async () => {
    const { join, run } = await realmSite();
    const [ann, bob] = [await join("ann", "town"), await join("bob", "town")];
    ann.sendEvent({ drop: 1, ...go("cave"), end: true });
    await run(1000);
    expect([ann.room, ann.state.story, bob.error?.code]).toEqual(["cave", ["join ANN 99 north"], "ended"]);
  });

  it("from a room that ends leads to a new room under the same key, or to a refusal, and never round in circles", async () => {
    const { join, run } = await realmSite();
    const ann = await join("ann", "town");
    ann.sendEvent({ drop: 1, ...go("town"), end: true });
    await run(1000);
    expect([ann.status, ann.state.story]).toEqual(["connected", ["join ANN 99 north"]]);
    ann.sendEvent(go("cave"));
    await run(1000);
    for (const id of ["x", "y", "z"]) await join(id, "town");
    ann.sendEvent({ ...go("town"), end: true });
    await run(2000);
    expect(ann.error?.code).toBe("room-full");
  });

  it("sends on a page that was away as its room ended and gave way to another under the same key", async () => {
    const { join, run } = await realmSite();
    const ann = await join("ann", "town");
    ann.sendEvent({ drop: 1, ...go("town"), end: true });
    await run(5);
    ann.route.drop();
    await run(1000);
    ann.route.restore();
    await run(2000);
    expect([ann.status, ann.state.story]).toEqual(["connected", ["join ANN 99 north"]]);
  });

  it("sends on a page that is moved while its hello is under way", async () => {
    const { join, run, a, store } = await realmSite();
    const ann = await join("ann", "town");
    // The store takes the move late, and answers the page's look for a forward later still.
    const { commit, readEntries } = store;
    const [looked, moved] = [Promise.withResolvers<void>(), Promise.withResolvers<void>()];
    store.commit = async (node, writes) => {
      if (JSON.stringify(writes.map(({ revisions }) => revisions)).includes("redirect")) {
        ann.route.drop();
        ann.route.restore();
        await looked.promise;
      }
      return commit(node, writes);
    };
    store.readEntries = async (namespace, id) => {
      const entries = await readEntries(namespace, id);
      if (!namespace.startsWith("forwards/")) return entries;
      looked.resolve();
      return moved.promise.then(() => entries);
    };
    ann.sendEvent(go("cave"));
    await run(1000);
    a.runtime.game("realm").rooms.get("town")?.release();
    await run(200);
    moved.resolve();
    await run(2000);
    expect([ann.error?.code, ann.room, ann.state.story]).toEqual([undefined, "cave", ["join ANN 100 north"]]);
  });

  it("tells a page of a move that comes before its first welcome", async () => {
    const reserved = Promise.withResolvers<boolean>();
    const admit = ({ key }) => key === "town" || reserved.promise;
    const { join, open, run } = await realmSite({ hooks: { admit } });
    const ann = await join("ann", "town");
    ann.sendEvent(go("cave"));
    await run(100);
    const reloaded = open("ann", "town");
    const rooms: string[] = [];
    reloaded.on("room", (key) => rooms.push(key));
    // The new page has taken the seat, and its own link is cut before the welcome crosses it.
    reloaded.route.conditions = { latencyMs: 30 };
    while (reloaded.route.received.length === 0) await run(1);
    reloaded.route.drop();
    reloaded.route.restore();
    reloaded.route.stall();
    reserved.resolve(true);
    await run(1000);
    reloaded.route.restore();
    await run(1000);
    expect([reloaded.room, rooms]).toEqual(["cave", ["cave"]]);
  });

  it("reaches another game of its own node, though the store does not list that node", async () => {
    const { join, run, store, b } = await realmSite();
    await b.stop();
    const ann = await join("ann", "town");
    const { heartbeat } = store;
    store.heartbeat = (...given) => heartbeat(...given).then(() => []);
    await run(1000);
    ann.sendEvent({ go: { key: "cave", game: "other" } });
    await run(1000);
    expect([ann.room, ann.state.story]).toEqual(["cave", ["join ANN 100"]]);
  });

  it("is given up if it comes so late that its place is taken, and never takes the player from a later room", async () => {
    const { join, run, a, log, storyOf } = await realmSite();
    const ann = await join("ann", "town");
    const { calls } = a.runtime.services;
    const ask = calls.ask.bind(calls);
    const outage = vi
      .spyOn(calls, "ask")
      .mockImplementation((name, call) =>
        call.kind === "arrive" ? Promise.reject(new Refusal("unavailable", "Away.", 0)) : ask(name, call),
      );
    ann.sendEvent({ spend: 30, ...go("cave") });
    await run(21_000);
    const [x] = [await join("x", "cave"), await join("y", "cave"), await join("z", "cave")];
    outage.mockRestore();
    await run(35_000);
    const again = await join("ann", "pit");
    void x.leave();
    await run(65_000);
    expect([again.status, again.state.story]).toEqual(["connected", ["join ANN 70"]]);
    expect([ann.error?.code, (await storyOf("cave")).join()]).toEqual([
      "room-full",
      expect.not.stringContaining("ANN"),
    ]);
    expect(log.join()).toMatch(/ann could not enter .*full/);
  });

  it("whose join throws is dropped, and the page comes in without it", async () => {
    const { join, run, log } = await realmSite();
    const ann = await join("ann", "town");
    ann.sendEvent({ spend: 1, ...go("cave", "poison") });
    await run(1000);
    expect([ann.state.story, log.join()]).toEqual([["join ANN 99"], expect.stringContaining("Poisoned")]);
  });

  it.each(["a", "b"] as const)(
    "is made exactly once, at whichever moment node %s is killed",
    async (victim) => {
      for (let afterMs = 0; afterMs < 260; afterMs += 13) {
        const site = await realmSite();
        const [ann] = [await site.join("ann", "town"), await site.join("bob", "cave")];
        await site.run(100);
        ann.sendEvent({ spend: 30, ...go("cave") });
        await site.run(afterMs);
        await site[victim].kill();
        await site.loop.runUntil(() => ann.room === "cave" && ann.status === "connected", 15_000);
        await site.run(1500);
        const stories = [await site.storyOf("town"), await site.storyOf("cave")];
        expect([afterMs, ann.room, ...stories]).toEqual([
          afterMs,
          "cave",
          ["join ANN", "moved ann"],
          ["join BOB", "join ANN 70 north"],
        ]);
      }
    },
  );
});
