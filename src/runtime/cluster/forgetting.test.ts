import { describe, expect, it, vi } from "vitest";
import { realmSite } from "../fixtures/realm-site.ts";

describe("after the store forgets its last writes", () => {
  /** Has the store forget the next taking of a profile, and nothing else. The room hears of it after `meanwhile`. */
  function forgetNextTake({ store }: Awaited<ReturnType<typeof realmSite>>, meanwhile = async () => {}) {
    const { compareAndSet } = store;
    store.compareAndSet = async (lists) => {
      if (lists[0][0].namespace !== "profiles/hero") return compareAndSet(lists);
      store.compareAndSet = compareAndSet;
      await meanwhile();
      return [true];
    };
  }

  it("a player who comes back to the room that it has left has what the leave saved", async () => {
    const { join, run, store } = await realmSite();
    const ann = await join("ann");
    ann.sendEvent({ spend: 30 });
    await run(200);
    const before = store.snapshot();
    void ann.leave();
    await run(200);
    store.restore(before);
    expect((await join("ann")).state).toMatchObject({ hero: { gold: 70 }, floor: 30 });
  });

  it("a room that has ended stays ended, though it is asked for before its end is written again", async () => {
    const { join, run, store, storyOf, a } = await realmSite();
    await join("ann");
    await run(200);
    const before = store.snapshot();
    void a.server.room("realm", "main").end();
    await run(200);
    store.restore(before);
    await join("bob");
    await run(200);
    expect(await storyOf("main")).toEqual(["join BOB"]);
  });

  it("a room holds the profile of each join that the store has", async () => {
    const site = await realmSite();
    forgetNextTake(site);
    const first = await site.join("ann", "town");
    first.sendEvent({ spend: 30 });
    await site.run(200);
    const second = await site.join("ann", "cave");
    expect([first.error?.code, second.state.hero]).toEqual(["moved", { gold: 70 }]);
  });

  it("a player whose profile two rooms took stays in only one", async () => {
    const site = await realmSite();
    const taken = Promise.withResolvers<void>();
    forgetNextTake(site, () => taken.promise);
    const first = site.open("ann", "town");
    await site.run(200);
    const second = await site.join("ann", "cave");
    taken.resolve();
    await site.run(200);
    expect(first.status).toBe("connected");
    await site.run(6000);
    expect([first.error?.code, second.status]).toEqual(["moved", "connected"]);
  });

  it("a room that reads an older profile than its own writes its own again, and keeps the player", async () => {
    const { join, run, store, storyOf, goldOf } = await realmSite();
    (await join("ann")).sendEvent({ drop: 30 });
    await run(200);
    await store.compareAndSet([[{ namespace: "profiles/hero", id: "ann" }]]);
    await run(6000);
    expect([await storyOf("main"), await goldOf("ann")]).toEqual([["join ANN"], 70]);
  });

  it("a player whose room is written back during its hello keeps its seat", async () => {
    const { join, run, store, storyOf, b } = await realmSite({
      profile: undefined,
      hooks: { onReport() {} },
    });
    const bob = await join("bob", "town");
    (await join("ann", "cave")).route.drop();
    expect(b.server.rooms().map(({ key }) => key)).toEqual(["cave"]);
    void bob.leave();
    await run(3000);
    vi.spyOn(store, "locate").mockResolvedValueOnce(undefined);
    await join("ann", "cave");
    expect(await storyOf("cave")).toEqual(["join ANN"]);
  });
});
