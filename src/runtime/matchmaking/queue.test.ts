import { describe, expect, it } from "vitest";
import { eventually, hello, openSocket, refusalOf } from "../../adapters/node/fixtures/loopback.ts";
import { authenticate, connected, QUEUE, rosterOf, serve } from "./fixtures/served.ts";

describe("the queue", () => {
  it("widens its window, and keeps different options apart", async () => {
    const { wait } = await serve("alone", { queue: { size: 2, window: 0, widenPerSecond: 500 } });
    const [ann, bob, cat] = await Promise.all([
      wait({ token: "ann 0" }),
      wait({ token: "bob 500" }),
      wait({ token: "cat 0", options: "blitz" }),
    ]);
    await connected(ann, bob);
    expect([rosterOf(ann), cat.status, cat.news[0].players]).toEqual([["ann", "bob"], "connecting", 1]);
  });

  it("waits for a whole party, keeps it on one team, and keeps the match's places", async () => {
    const { wait, play } = await serve("alone", { queue: { teams: 2 } });
    const find = { kind: "queue", party: { key: "our secret", size: 2 } } as const;
    const [ann, ...others] = await Promise.all([
      wait({ token: "ann 10", find }),
      ...["bob 0", "cat 90", "dan 900"].map((token) => wait({ token })),
    ]);
    expect([ann.news[0].missing, others[0].news[0].missing]).toEqual([1, 0]);
    const eve = await play({ token: "eve 20", find });
    await expect(play({ room: eve.room })).rejects.toMatchObject({ code: "not-admitted" });
    const teamOf = (name: string) => eve.state.opening.roster.find(({ id }) => id === name)?.team;
    expect([rosterOf(eve), teamOf("ann"), teamOf("bob")]).toEqual([
      ["ann", "bob", "cat", "eve"],
      teamOf("eve"),
      1 - teamOf("eve")!,
    ]);
    expect(eve.state.story).toContainEqual({
      kind: "join",
      id: "eve",
      data: { rating: 20, team: teamOf("eve") },
    });
  });

  it("lets others into its rooms if it is open, but not into the roster's places", async () => {
    const { play, url } = await serve("alone", { queue: { size: 3, open: true } });
    for (const token of ["bob", "cat"]) (await openSocket(url)).send(hello({ ...QUEUE, room: "", token }));
    const { room } = await play({ ...QUEUE, token: "ann" });
    await play({ room, token: "dan" });
    await expect(play({ room, token: "eve" })).rejects.toMatchObject({ code: "room-full" });
  });

  it("lets no stranger make a match's room, and keeps a player's match when admit throws", async () => {
    let isDown = true;
    const { url, play, rooms } = await serve("alone", {
      queue: { size: 1 },
      hooks: { authenticate, admit: () => !isDown || Promise.reject(new Error("blip")) },
    });
    const ann = await openSocket(url);
    ann.send(hello({ ...QUEUE, room: "", token: "ann" }));
    await ann.refusal();
    const room = ann.packets.at(-1)?.control?.redirect?.room;
    expect(await refusalOf(url, { ...QUEUE, room, token: "ann" })).toBe("unavailable");
    isDown = false;
    expect([await refusalOf(url, { room, token: "eve" }), rooms()]).toEqual(["not-admitted", []]);
    expect((await play({ ...QUEUE, room, token: "ann" })).room).toBe(room);
  });

  it("matches nobody who has cancelled, and no account with itself", async () => {
    const { wait, play } = await serve("alone", { queue: { size: 2 } });
    const cancel = new AbortController();
    const ann = await wait({ token: "ann", signal: cancel.signal });
    cancel.abort();
    const older = await wait({ token: "bob" });
    const newer = await wait({ token: "bob" });
    await eventually(() => expect(older.error?.code).toBe("replaced"));
    expect([ann.status, newer.news[0].players]).toEqual(["closed", 1]);
    expect(rosterOf(await play({ ...QUEUE, token: "cat" }))).toEqual(["bob", "cat"]);
  });

  it("refuses a seat whose room has closed, and never makes that match again", async () => {
    const { play, url, rooms, nodes } = await serve("alone", { queue: { size: 2 } });
    const late = await openSocket(url);
    late.send(hello({ ...QUEUE, room: "", token: "bob" }));
    const ann = await play({ ...QUEUE, token: "ann" });
    await late.refusal();
    expect(late.packets.at(-1)?.control?.redirect?.room).toBe(ann.room);
    ann.sendEvent({ end: "forfeit" });
    await eventually(() => expect(rooms()).toEqual([]));
    expect(await refusalOf(url, { room: ann.room, create: false, token: "bob" })).toBe("no-such-room");
    const again = await Promise.all([
      play({ ...QUEUE, room: ann.room, token: "bob" }),
      play({ ...QUEUE, token: "ann" }),
    ]);
    expect([again[0].room === ann.room, again[0].room === again[1].room, nodes[0].log]).toEqual([
      false,
      true,
      [],
    ]);
  });
});
