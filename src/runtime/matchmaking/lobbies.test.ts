import { listRooms, watchRooms } from "tickwork/client";
import { createMatch, loadGame } from "tickwork/testing";
import { beforeEach, describe, expect, it, onTestFinished, vi } from "vitest";
import { eventually, join, startServer } from "../../adapters/node/fixtures/loopback.ts";
import { redisPath, startRedis, temporaryFolder } from "../../adapters/node/fixtures/redis.ts";
import { type WatchOptions, watchOn } from "../../client/watch-rooms.ts";
import type { ListedRoom } from "../../core/protocol/search.ts";
import { gameFrom, range } from "../../host/fixtures/matches.ts";
import { writeProject } from "../../tools/bundle/fixtures/project.ts";
import { examine } from "../../tools/doctor/examine.ts";
import { formatVerdict } from "../../tools/doctor/verdict.ts";
import { virtualSite } from "../fixtures/virtual-site.ts";

const SOURCE = `export default {
  maxPeers: 3,
  tickRate: 20,
  init: () => ({ status: { phase: "waiting" }, joins: [] }),
  listing(state) {
    if (state.status === "write") state.joins.push("listing");
    while (state.status === "loop");
    return state.status;
  },
  tick(state, inputs, ctx) {
    for (const { kind, id, data } of inputs) {
      if (kind === "join") state.joins.push(id);
      if (kind !== "event") continue;
      if (data.status) state.status = data.status;
      if (data.lock) ctx.lock(data.lock);
      if (data.unlock) ctx.unlock();
      if (data.kick) ctx.kick(data.kick);
      if (data.transfer) ctx.transfer(...data.transfer);
    }
    for (const { kind, error } of inputs) if (kind === "reply") state.error = error;
    return state;
  },
};`;

let table: Awaited<ReturnType<typeof gameFrom>>;
beforeEach(async () => {
  table ??= await gameFrom(SOURCE);
});

const LOCKED = { code: "room-locked" };
const LISTED = { find: { kind: "listed" } } as const;

function openMatch(options = {}) {
  const match = createMatch(table, options);
  onTestFinished(() => match.close());
  const tell = (event: unknown) => {
    match.send(event);
    return match.run(2);
  };
  return Object.assign(match, { tell });
}

async function openSite(options = {}) {
  const site = virtualSite({ games: { table }, ...options });
  const node = await site.start("a");
  const watch = (query: WatchOptions = {}) => {
    const device = site.newDevice();
    const seen: (readonly ListedRoom[])[] = [];
    const stop = watchOn(device, { token: "watcher", ...query }, (rooms) => seen.push(rooms));
    return { seen, stop, route: device.route };
  };
  return { ...site, node, watch };
}

describe("a lock", () => {
  it("refuses new players until it is lifted, but no spectator and none of the room's own", async () => {
    const match = openMatch();
    const [ann] = [await match.join({ id: "ann" }), await match.join({ id: "bob" })];
    await match.tell({ lock: { except: ["eve"] } });
    await expect(match.join({ id: "cy" })).rejects.toMatchObject(LOCKED);
    await match.join({ id: "cy", spectate: true });
    ann.leave();
    await match.run(5);
    await match.tell({ lock: { except: ["eve"] }, kick: "bob" });
    await expect(match.join({ id: "bob" })).rejects.toMatchObject(LOCKED);
    for (const id of ["ann", "eve"]) await match.join({ id });
    expect(match.listing.isLocked).toBe(true);
    await match.tell({ unlock: true });
    await match.join({ id: "cy" });
    expect(match.listing.isLocked).toBeUndefined();
  });

  it("lets in a matched player who has yet to come", async () => {
    const match = openMatch({ opening: { roster: [{ id: "ann" }, { id: "bob" }] } });
    await match.join({ id: "ann" });
    await match.tell({ lock: {} });
    await match.join({ id: "bob" });
  });

  it.each([[{ except: "ann" }], [["ann"]], ["ann"]])("names the fix for the argument %j", async (lock) => {
    const match = openMatch();
    await match.tell({ lock });
    expect(match.faults).toMatchObject([{ code: "bad-lock" }]);
  });

  it.each(["kill", "stop"] as const)("outlasts a node's %s, and so does its lifting", async (ending) => {
    const site = await openSite();
    const ann = await site.join("ann");
    ann.sendEvent({ lock: {} });
    await site.run(200);
    await site.node[ending]();
    const second = await site.start("b");
    await site.run(8000);
    await expect(site.join("bob")).rejects.toMatchObject(LOCKED);
    ann.sendEvent({ unlock: true });
    await site.run(200);
    await second[ending]();
    await site.start("c");
    await site.run(8000);
    await site.join("bob");
  });

  it("keeps out a player who is transferred, who stays where it was", async () => {
    const site = await openSite();
    const [ann, bob] = [await site.join("ann", "one"), await site.join("bob", "two")];
    ann.sendEvent({ lock: {} });
    await site.run(200);
    bob.sendEvent({ transfer: ["bob", { key: "one" }] });
    await site.run(1000);
    expect([bob.room, bob.state.error]).toEqual(["two", expect.stringContaining("locked")]);
  });
});

describe("a status", () => {
  it("is dropped with a clear error while it is too large, or if `listing` writes, and the room plays on", async () => {
    const match = openMatch();
    await match.join({ id: "ann" });
    await match.tell({ status: "é".repeat(511) });
    expect([match.listing.status, match.faults]).toEqual(["é".repeat(511), []]);
    await match.tell({ status: `${"é".repeat(511)}!` });
    await match.run(20);
    expect(match.listing.status).toBeUndefined();
    expect(match.faults).toMatchObject([
      { code: "listing-too-large", message: expect.stringContaining("1025") },
    ]);
    await match.tell({ status: "fine" });
    expect(match.listing.status).toBe("fine");
    await match.tell({ status: "write" });
    expect([match.faults.length, match.state]).toEqual([2, { status: "write", joins: ["ann"] }]);
  });

  it("is tried by the doctor", async () => {
    const wordy = await gameFrom(`export default { listing: () => "x".repeat(2000), tick: () => 0 };`);
    expect(formatVerdict(examine(wordy, { ticks: 10 }))).toContain("`listing` returned 2002 bytes");
  });

  it("is asked for no more once `listing` has not returned", async () => {
    const site = await openSite({ limits: { tickMs: 50 } });
    const ann = await site.join("ann", "", LISTED);
    ann.sendEvent({ status: "loop" });
    await site.run(500);
    ann.sendEvent({ status: "fine" });
    const { seen } = site.watch();
    await site.run(1000);
    expect([ann.state.status, seen.at(-1)]).toEqual(["fine", [{ key: ann.room, peers: 1, maxPeers: 3 }]]);
    expect(site.log).toEqual([expect.stringContaining(ann.room)]);
  });

  it("steers quick match, which also passes a locked room by, and still fills new rooms", async () => {
    const asked = new Set<string>();
    const site = await openSite({ hooks: { admit: ({ key }: { key: string }) => Boolean(asked.add(key)) } });
    const [ann, bob] = [await site.join("ann", "", LISTED), await site.join("bob", "", LISTED)];
    ann.sendEvent({ status: { phase: "playing" } });
    bob.sendEvent({ lock: {} });
    await site.run(200);
    asked.clear();
    const crowd = ["cy", "di", "eve"].map((name) =>
      site.open(name, "", { find: { kind: "quick", where: { "status.phase": "waiting" } } }),
    );
    await site.run(500);
    expect(crowd.map(({ status }) => status)).toEqual(Array(3).fill("connected"));
    expect([...asked]).toEqual([crowd[0].room]);
  });

  it("comes from a world too, whose systems can lock it", async () => {
    const runner = new URL("../../game/world/fixtures/code-gen/runner.ts", import.meta.url).pathname;
    const entry = writeProject({
      "room.ts": `import { defineWorld, ECSSystem, Match } from "tickwork";
        import { SkirmishRunner as Runner } from "${runner}";
        @ECSSystem()
        class Door {
          constructor(private readonly match: Match) {}
          update(tick: number) {
            if (tick === 10) this.match.lock();
            if (tick === 60) this.match.unlock();
          }
        }
        export default defineWorld({ runner: Runner, systems: [Door], listing: (core) => ({ isAlive: core.entities.isAlive(0) }) });`,
    });
    const match = createMatch(await loadGame(entry));
    onTestFinished(() => match.close());
    await match.join();
    await match.run(15);
    expect(match.listing).toMatchObject({ peers: 1, isLocked: true, status: { isAlive: false } });
    await expect(match.join()).rejects.toMatchObject(LOCKED);
    await match.run(60);
    await match.join();
  });
});

describe("a watcher", () => {
  it("is sent only what changes, and nothing while nothing does", async () => {
    const site = await openSite();
    const [ann, bob] = [await site.join("ann", "", LISTED), await site.join("bob", "", LISTED)];
    bob.sendEvent({ status: { phase: "waiting", note: "x".repeat(900) } });
    await site.run(500);
    const [all, open] = [site.watch(), site.watch({ open: true, where: { "status.phase": "waiting" } })];
    await site.run(20_000);
    expect([all.seen.length, open.seen.length, all.seen[0].length]).toEqual([1, 1, 2]);
    const sent = all.route.received.length;
    ann.sendEvent({ lock: {} });
    await site.run(500);
    expect(all.seen[1]).toMatchObject([{ key: bob.room }, { key: ann.room, isLocked: true }]);
    expect(all.seen[0]).toContain(all.seen[1][0]);
    expect(Buffer.concat(all.route.received.slice(sent)).length).toBeLessThan(200);
    expect(open.seen[1]).toMatchObject([{ key: bob.room }]);
  });

  it("goes on though `authenticate` throws as it reconnects", async () => {
    const authenticate = vi.fn(({ token }) => ({ id: token }));
    const site = await openSite({ hooks: { authenticate } });
    const { seen, route } = site.watch();
    await site.run(500);
    authenticate.mockImplementationOnce(() => {
      throw new Error("The database is down.");
    });
    route.drop();
    route.restore();
    await site.run(3000);
    await site.join("ann", "", LISTED);
    await site.run(600);
    expect(seen.at(-1)).toMatchObject([{ peers: 1 }]);
  });

  it("on a slow link skips to the latest listing", async () => {
    const site = await openSite();
    const ann = await site.join("ann", "", LISTED);
    const { seen, route } = site.watch();
    await site.run(500);
    route.stall();
    for (const round of range(8)) {
      ann.sendEvent({ status: round });
      await site.run(300);
    }
    const before = seen.length;
    route.restore();
    await site.run(600);
    expect(seen.at(-1)).toMatchObject([{ status: 7 }]);
    expect(seen.length - before).toBeLessThanOrEqual(2);
  });

  it("costs the store the same however many there are, and nothing once they have stopped", async () => {
    const site = await openSite({ limits: { watchers: 50 } });
    const list = vi.spyOn(site.store, "list");
    const watchers = range(50).map((index) => site.watch({ limit: 1 + index }));
    await site.run(100);
    const onError = vi.fn();
    site.watch({ onError });
    await site.run(4900);
    expect(list.mock.calls.length).toBeLessThanOrEqual(21);
    expect(onError.mock.calls).toMatchObject([[{ message: expect.stringContaining("limits.watchers") }]]);
    for (const { stop } of watchers.slice(1)) stop();
    watchers[0].route.stall();
    await site.run(10_000);
    list.mockClear();
    await site.run(2000);
    expect(list).not.toHaveBeenCalled();
  });

  it("comes back after its server has been away, and ends if it is refused", async () => {
    const site = await openSite();
    const onError = vi.fn();
    const { seen } = site.watch({ onError });
    site.watch({ where: { a: [[]] } as never, onError });
    await site.run(100);
    await site.node.kill();
    await site.run(30_000);
    await site.start("b");
    const ann = await site.join("ann", "", LISTED);
    await site.run(10_000);
    expect(seen.at(-1)).toMatchObject([{ key: ann.room }]);
    expect(onError.mock.calls).toMatchObject([[{ code: "bad-search" }]]);
  });
});

it("refuses a queue whose smaller match could never start", async () => {
  const start = (queue: object) => startServer({ games: { table }, queue });
  await expect(start({ minSize: 2 })).rejects.toThrow("needs fillAfterMs");
  await expect(start({ minSize: 4, fillAfterMs: 1 })).rejects.toThrow("a full match has 3");
});

it.each(redisPath ? ["sqlite", "redis"] : ["sqlite"])(
  "shows on one node, over real sockets and %s, a room in another node's worker",
  async (kind) => {
    const storage = kind === "redis" ? { redis: (await startRedis()).url } : { data: temporaryFolder() };
    const first = await startServer({ games: { table }, workers: kind === "sqlite" ? 1 : 0, ...storage });
    const ann = await join<never>(first.url, LISTED);
    const { url } = await startServer({ games: { table }, ...storage });
    const query = { where: { "status.map.size": { min: 2 } } };
    let rooms: unknown;
    onTestFinished(watchRooms(url, query, (listed) => (rooms = listed)));
    await eventually(() => expect(rooms).toEqual([]));
    ann.sendEvent({ status: { map: { size: 3 } }, lock: {} } as never);
    const listed = [{ key: ann.room, peers: 1, maxPeers: 3, status: { map: { size: 3 } }, isLocked: true }];
    await eventually(() => expect(rooms).toEqual(listed));
    expect(await listRooms(url, query)).toEqual(listed);
    await expect(join(url, { room: ann.room })).rejects.toMatchObject(LOCKED);
  },
);
