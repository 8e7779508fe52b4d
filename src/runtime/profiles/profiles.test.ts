import { createMatch } from "tickwork/testing";
import { describe, expect, it } from "vitest";
import { startServer } from "../../adapters/node/fixtures/loopback.ts";
import { gameFrom, skirmishGame } from "../../host/fixtures/matches.ts";
import { realmGame, realmSite } from "../fixtures/realm-site.ts";

describe("a profile", () => {
  it.each(["realm", "other"])(
    "is in one room at a time, and the next gets what the leave saved (%s)",
    async (game) => {
      const { join, run, storyOf, a, b } = await realmSite();
      const first = await join("ann", "town");
      first.sendEvent({ spend: 30 });
      await run(50);
      const second = await join("ann", "cave", { game });
      expect([a, b].map(({ server }) => server.rooms().length)).toEqual([1, 1]);
      expect([first.error?.code, second.state.hero]).toEqual(["moved", { gold: 70 }]);
      expect([await storyOf("town"), await storyOf("cave", game)]).toEqual([
        ["join ANN", "moved ann"],
        ["join ANN 70"],
      ]);
    },
  );

  it("is saved by a resumed room, however long after the others it is read", async () => {
    const { join, run, a, store, goldOf } = await realmSite({ graceMs: 500 });
    const pages = [await join("ann"), await join("bob")];
    pages[0].sendEvent({ spend: 30 });
    await run(200);
    const { readEntries } = store;
    const read = Promise.withResolvers<void>();
    store.readEntries = (namespace, id) =>
      id === "ann" ? read.promise.then(() => readEntries(namespace, id)) : readEntries(namespace, id);
    await a.kill();
    for (const { route } of pages) route.drop();
    await run(6000);
    read.resolve();
    await run(2000);
    expect(await goldOf("ann")).toBe(70);
  });

  it("comes back to the room that its player has only just left", async () => {
    const { join } = await realmSite();
    let ann = await join("ann");
    for (let round = 0; round < 5; round++) {
      ann.sendEvent({ spend: 1 });
      void ann.leave();
      ann = await join("ann");
    }
    expect(ann.state).toMatchObject({ hero: { gold: 95 }, floor: 5 });
  });

  it("ends up in one room when many pages ask for it at once", async () => {
    const { open, run, stateOf } = await realmSite();
    const keys = ["a", "b", "c", "d"];
    const pages = keys.map((key) => open("ann", key));
    for (const page of pages)
      page.on("status", (status) => status === "connected" && page.sendEvent({ spend: 1 }));
    await run(5000);
    const playing = pages.filter(({ status }) => status === "connected");
    let floor = 0;
    for (const key of keys) floor += (await stateOf(key)).floor;
    expect(playing.map(({ state }) => state.hero.gold + floor)).toEqual([100]);
  });

  it("agrees with its room after a crash, and is fetched from a dead node's room", async () => {
    const { join, run, a, stateOf, goldOf } = await realmSite();
    const ann = await join("ann", "town");
    for (let round = 0; round < 12; round++) {
      ann.sendEvent({ drop: 1 });
      await run(17);
    }
    ann.route.drop();
    await a.kill();
    const saved = (await goldOf("ann")) as number;
    expect(saved).toBeGreaterThan(88);
    expect((await join("ann", "cave")).state.hero.gold).toBe(saved);
    expect(await stateOf("town")).toMatchObject({ floor: 100 - saved, heroes: {} });
  });

  it("stays where it is if the other room is full, or if an old page only reconnects", async () => {
    const { join, run } = await realmSite();
    for (const id of ["x", "y", "z"]) await join(id, "full");
    const old = await join("ann", "town");
    await expect(join("ann", "full")).rejects.toMatchObject({ code: "room-full" });
    expect(old.status).toBe("connected");
    old.route.drop();
    const now = await join("ann", "cave");
    old.route.restore();
    await run(3000);
    expect([old.error?.code, now.status]).toEqual(["moved", "connected"]);
  });

  it("refuses the server's changes by name while a room holds it, and not after its leave or its end", async () => {
    const { join, run, b, finish, goldOf } = await realmSite();
    const [ann, bob] = [await join("ann", "town"), await join("bob", "town")];
    const profileOf = (id: string) => b.server.profile<{ gold: number }>("hero", id);
    const pay = (id: string) => finish(profileOf(id).update((hero) => ({ gold: hero!.gold + 5 })));
    const held = { code: "profile-held", message: expect.stringContaining('realm room "town"') };
    await expect(pay("ann")).rejects.toMatchObject(held);
    await expect(finish(profileOf("ann").delete())).rejects.toMatchObject(held);
    void ann.leave();
    await run(5);
    expect(await pay("ann")).toEqual({ gold: 105 });
    bob.sendEvent({ drop: 10, end: true });
    await run(200);
    expect([await pay("bob"), await goldOf("bob")]).toEqual([{ gold: 95 }, 95]);
  });

  it("is given up by a room that took it and never had the join", async () => {
    const { join, run, a, b, store, finish } = await realmSite();
    await join("bob", "town");
    await run(200);
    const { commit } = store;
    store.commit = (node, writes) =>
      writes.length > 0 ? Promise.reject(new Error("away")) : commit(node, writes);
    (await join("ann", "town")).route.drop();
    await a.kill();
    store.commit = commit;
    await run(4000);
    expect(await finish(b.server.profile("hero", "ann").update(() => 1))).toBe(1);
  });

  it.each([true, false])("is written back to a store that loses data (emptied: %s)", async (isEmptied) => {
    const { join, run, store, goldOf } = await realmSite();
    const [ann, bob] = [await join("ann", "town"), await join("bob", "town")];
    await run(200);
    const before = store.snapshot();
    ann.sendEvent({ drop: 10 });
    bob.sendEvent({ spend: 20 });
    void bob.leave();
    await run(200);
    store.restore(isEmptied ? undefined : before);
    const again = await join("bob", "cave");
    expect([await goldOf("ann"), again.state.hero.gold, ann.status]).toEqual([90, 80, "connected"]);
  });

  it("is loaded for players who were there before the config had it, and their leave does not overwrite it", async () => {
    const { join, run, a, b, start, finish } = await realmSite({ profile: undefined });
    const ann = await join("ann");
    await finish(a.server.profile("hero", "ann").update(() => ({ gold: 7 })));
    await b.stop();
    await a.stop();
    await start("c", { profile: "hero" });
    await run(3000);
    expect(ann.state).toMatchObject({ hero: { gold: 7 }, story: ["join ANN", "moved ann", "join ANN 7"] });
  });
});

describe("saveProfile", () => {
  it("says what is wrong with a profile that is too large, an absent player and a game with no profile", async () => {
    const faultsOf = async (profile: string | undefined, id: string, size: number) => {
      const match = createMatch(realmGame, { profile });
      (await match.join({ id: "ann" })).sendEvent({ save: { id, size } });
      await match.run(60);
      return [
        match.faults.map(({ message }) => message).join(),
        await match.server.profile("hero", id).get(),
      ];
    };
    expect(await faultsOf("hero", "ann", 65_000)).toEqual(["", expect.any(Object)]);
    expect(await faultsOf("hero", "ann", 66_000)).toEqual([
      expect.stringContaining("limit of 65536"),
      undefined,
    ]);
    expect(await faultsOf("hero", "bob", 1)).toEqual([
      expect.stringContaining("not in this room"),
      undefined,
    ]);
    expect(await faultsOf(undefined, "ann", 1)).toEqual([
      expect.stringContaining("has no profile"),
      undefined,
    ]);
  });
});

describe("another player's page", () => {
  it.each([false, true])("gets nothing of a profile (predict: %s)", async (predict) => {
    const match = createMatch(realmGame, { profile: "hero", predict });
    await match.server.profile("hero", "ann").update(() => ({ gold: 1, secret: "swordfish" }));
    const pages = [
      await match.join({ id: "bob" }),
      await match.join({ spectate: true }),
      await match.join({ id: "ann" }),
    ];
    pages[2].sendEvent({ drop: 1 });
    await match.run(30);
    expect(
      pages.map((page) =>
        `${Buffer.concat(match.received(page))}${JSON.stringify(page.state)}`.includes("swordfish"),
      ),
    ).toEqual([false, false, true]);
  });

  it("cannot be kept from it under rollback, so that is refused by name", async () => {
    const refusal = /`profile` cannot be kept private under rollback/;
    await expect(startServer({ games: { skirmish: skirmishGame }, profile: "hero" })).rejects.toThrow(
      refusal,
    );
    const source = (sync: string) => gameFrom(`export default { sync: "${sync}", tick: () => 0 };`);
    const [state, rollback] = [await source("state"), await source("rollback")];
    expect(() => createMatch(state, { profile: "hero", sync: "rollback" })).toThrow(refusal);
    expect(() => createMatch(state, { profile: "hero" }).reload(rollback)).toThrow(refusal);
  });
});
