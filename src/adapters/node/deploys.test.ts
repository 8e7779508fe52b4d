import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { readRecording } from "../../core/journal/recording.ts";
import { resolveLimits } from "../../core/protocol/limits.ts";
import { gameFrom, range, skirmishGame } from "../../host/fixtures/matches.ts";
import { Debugger } from "../../runtime/debugger.ts";
import { hosted, runnerOf } from "../../runtime/fixtures/hosted.ts";
import { chooseBackups, restorableBackups, restoreRooms } from "../../runtime/maintenance/restore.ts";
import { discardGame } from "../../runtime/maintenance/unserved-games.ts";
import { BACKUP_MS, backupEntries, listBackups, readBackup } from "../../runtime/rooms/backups.ts";
import type { Store } from "../../runtime/store.ts";
import { Reloader } from "../../tools/vite/reloader.ts";
import { openRedisStore } from "../stores/redis/redis-store.ts";
import { openSqliteStore } from "../stores/sqlite/sqlite-store.ts";
import { eventually, startServer } from "./fixtures/loopback.ts";
import { redisPath, startRedis, temporaryFolder } from "./fixtures/redis.ts";
import { site } from "./fixtures/site.ts";
import { nodePorts, startRuntime } from "./node-ports.ts";
import { Metrics } from "./operations/metrics.ts";

const source = (first: string, onEvent: string, members = "") => `export default {
  init: () => (${first}),
  tick(state, inputs, ctx) {
    for (const { kind, data } of inputs) if (kind === "event") { ${onEvent}; ctx.report(data); }
    return state;
  }, ${members} };`;
const flat = (members = "") => source("{ gold: 0 }", "state.gold += data", members);
const nested = (members = "") => source("{ purse: { gold: 0 } }", "state.purse.gold += data", members);
const MIGRATE = "migrate: (state) => (state.purse ? state : { purse: state })";
const WIPE = "migrate: () => ({ purse: { gold: 0 } })";
const SECRET = "a secret of sixteen characters";

const figures = async (runtime: Runtime) =>
  (await new Metrics(runtime).read())
    .split("\n")
    .filter((line) => /^tickwork_(old_code|migrations).* [1-9]/.test(line));

describe("new code that cannot take a room", () => {
  it.each(["", "predict: true", `sync: "rollback"`])(
    "leaves it playing on its old code { %s }",
    async (mode) => {
      const { start, play } = await site({ onDeploy: "migrate" });
      const first = await start(flat(mode));
      const ann: any = await play();
      ann.sendEvent(5000);
      await eventually(() => expect(hosted(first.runtime).host.simulation.state).toEqual({ gold: 5000 }));
      await first.server.close();
      const { log, runtime, server } = await start(nested(mode));
      const late: any = await play();
      for (const _ of range(5)) for (const player of [ann, late]) player.sendEvent(1);
      await eventually(() => expect(hosted(runtime).host.simulation.state).toEqual({ gold: 5010 }));
      await eventually(() =>
        expect([ann.state, late.state, ann.status]).toEqual([{ gold: 5010 }, { gold: 5010 }, "connected"]),
      );
      expect(log.join("\n")).toMatch(
        /"main" plays on with its old code.*lacks `purse`.*`migrate\(state\)`.*`gold`.*\n.*room\.ts:\d+/,
      );
      expect(await figures(runtime)).toEqual([
        'tickwork_old_code_rooms{game="tally",cause="entry"} 1',
        'tickwork_migrations_total{game="tally",outcome="entry"} 1',
      ]);
      expect((await play({ room: "new" })).state).toEqual({ purse: { gold: 0 } });
      await server.close();
      await start(nested(`${MIGRATE}, ${mode}`));
      expect((await play()).state).toEqual({ purse: { gold: 5010 } });
    },
  );

  it("tells a page which of the two is behind, though it joins only after the deploy", async () => {
    const { start, play } = await site();
    const first = await start(flat());
    const early = await play();
    early.sendEvent(5);
    expect([early.isOutdated, early.isRoomOutdated]).toEqual([false, false]);
    await early.leave();
    await first.server.close();
    await start(nested());
    const flagsIn = async (room: string) => {
      const { isOutdated, isRoomOutdated } = await play({ room });
      return { isOutdated, isRoomOutdated };
    };
    expect(await flagsIn("new")).toEqual({ isOutdated: true, isRoomOutdated: false });
    const reloaded = vi.spyOn(performance, "timeOrigin", "get").mockReturnValue(Date.now() + 5);
    onTestFinished(() => reloaded.mockRestore());
    expect(await flagsIn("new")).toEqual({ isOutdated: false, isRoomOutdated: false });
    expect(await flagsIn("main")).toEqual({ isOutdated: false, isRoomOutdated: true });
  });

  it("is not let in later because the entry has aged, and a rollback finds the room whole", async () => {
    const { start, play, database } = await site();
    const first = await start(flat());
    const ann: any = await play();
    ann.sendEvent(7);
    await ann.leave();
    await eventually(() => expect(hosted(first.runtime).host.isActive).toBe(false));
    await first.server.close();
    for (const code of [nested(), nested(), flat()]) {
      const { server, runtime } = await start(code);
      await runtime.game("tally").open("main");
      const { host } = hosted(runtime);
      expect([host.code, host.simulation.state]).toEqual([
        first.runtime.game("tally").bundle.hash,
        { gold: 7 },
      ]);
      await server.close();
      database().exec("DELETE FROM log WHERE at < (SELECT max(at) FROM log)");
    }
  });

  it("leaves a migrated room on the newer code when the earlier is deployed again", async () => {
    const { start, play } = await site();
    const first = await start(flat());
    const ann: any = await play();
    await first.server.close();
    const second = await start(nested(MIGRATE));
    ann.sendEvent(3);
    await eventually(() => expect(ann.state).toEqual({ purse: { gold: 3 } }));
    await second.server.close();
    await start(flat());
    ann.sendEvent(4);
    await eventually(() => expect(ann.state).toEqual({ purse: { gold: 7 } }));
  });

  it("keeps a world's field until the schema says what became of it", async () => {
    const world = (field: string, words = "") =>
      gameFrom(`import { defineWorld, ECSRunner } from "tickwork";
        class Runner extends ECSRunner {
          static classes = {};
          static schema = { components: [], playerResources: [], inputs: [], filters: [], ${words}
            singletons: [{ name: "Bank", fields: [{ name: "${field}", type: "uint32" }] }] };
        }
        export default defineWorld({ runner: Runner });`);
    const { start } = await site();
    const bankUnder = async (game, look = (bank) => ({ gold: bank.gold, coins: bank.coins })) => {
      const { server, runtime, log } = await start({ world: game });
      await runtime.game("world").open("main", {});
      const bank = look((hosted(runtime).host.simulation.state as any).Bank);
      await server.close();
      return [bank, ...log];
    };
    await bankUnder(await world("gold"), (bank) => Object.assign(bank, { gold: 5000 }));
    expect(await bankUnder(await world("coins"))).toEqual([
      { gold: 5000 },
      expect.stringMatching(
        /`Bank\.gold` is 5000.*`renamed: { Bank\.gold: Bank\.coins }`.*`dropped: \[Bank\.gold\]`/,
      ),
    ]);
    expect(await bankUnder(await world("coins", `renamed: { "Bank.gold": "Bank.coins" },`))).toEqual([
      { coins: 5000 },
    ]);
    expect(await bankUnder(await world("gold"))).toEqual([
      { gold: 5000 },
      expect.stringContaining("goes back to code"),
    ]);
    expect(await bankUnder(await world("coins", `dropped: ["Bank.gold"],`))).toEqual([{ coins: 0 }]);
  });

  it("is rejected as a hot reload, by what the room took before its last checkpoint too", async () => {
    const { start, play } = await site();
    const { runtime, log } = await start(flat());
    const rooms = runtime.game("tally");
    const reloader = new Reloader(rooms, new Debugger(runtime), runtime.services.logger);
    const save = async (code: string) => {
      writeFileSync(rooms.bundle.entry, code);
      await reloader.reload();
      return reloader.rejection;
    };
    const ann: any = await play();
    ann.sendEvent(5);
    await eventually(() => expect(ann.state).toEqual({ gold: 5 }));
    expect(await save(flat("sendRate: 10"))).toBeUndefined();
    expect(await save(nested())).toMatch(/goes on with the old code[\s\S]*fails on the event.*`migrate\(/);
    expect(
      await save(
        "export default { init: () => ({ gold: 0, n: 0 }), tick(state) { state.n += 1; return state; } };",
      ),
    ).toMatch("`migrate: (state) => ({ n: 0, ...state })`");
    ann.sendEvent(1);
    await eventually(() => expect([ann.status, ann.state]).toEqual(["connected", { gold: 6 }]));
    expect(await save(nested(MIGRATE)), log.join("\n")).toBeUndefined();
    await eventually(() => expect(ann.state).toEqual({ purse: { gold: 6 } }));
  });
});

describe.each(redisPath ? ["SQLite", "Redis"] : ["SQLite"])("in %s", (kind) => {
  async function place() {
    const where = kind === "Redis" ? { redis: (await startRedis()).url } : { data: temporaryFolder() };
    const withStore = async <Result>(work: (store: Store) => Promise<Result>) => {
      const store = await (where.redis ? openRedisStore(where.redis) : openSqliteStore(where.data!));
      return work(store).finally(() => store.close());
    };
    const restore = (choice) =>
      withStore(async (store) => {
        const done: string[] = [];
        const backups = chooseBackups(await restorableBackups(store, Date.now()), {
          game: "tally",
          ...choice,
        });
        const services = { ...nodePorts(store), limits: resolveLimits({}) };
        await restoreRooms(services, backups, ({ key }, failure) => done.push(failure ?? key));
        return done.sort();
      });
    return { where, withStore, restore };
  }

  it("a wiped room is restored under a running server, and waits for mended code", async () => {
    const { where, restore } = await place();
    const reports: string[] = [];
    const { start, play } = await site({ ...where, hooks: { onReport: ({ id }) => void reports.push(id) } });
    const first = await start(flat());
    const ann: any = await play({ secret: SECRET });
    ann.sendEvent(5000);
    await eventually(() => expect(ann.state).toEqual({ gold: 5000 }));
    await first.server.close();
    const buggy = await start(nested(WIPE));
    ann.sendEvent(1);
    await eventually(() => expect([ann.state, reports.length]).toEqual([{ purse: { gold: 1 } }, 2]));
    const late: any = await play();

    expect(await restore({ key: "main" })).toEqual(["main"]);
    for (const player of [ann, late]) player.sendEvent(10);
    await eventually(() =>
      expect([ann.state, late.state, new Set(reports).size]).toEqual([{ gold: 5020 }, { gold: 5020 }, 4]),
    );
    expect(buggy.log.join("\n")).toMatch("it was restored to before this code");
    expect(await figures(buggy.runtime)).toContain(
      'tickwork_old_code_rooms{game="tally",cause="restored"} 1',
    );
    expect(readRecording(await buggy.server.room("tally", "main").recording()).segments).toHaveLength(3);
    await buggy.server.close();
    await start(nested(MIGRATE));
    await eventually(() => expect(ann.state).toEqual({ purse: { gold: 5020 } }));
  });

  it("a restored room is not given the leave of a player whom it never had", async () => {
    const { where, restore } = await place();
    const { start, play } = await site(where);
    const leaving = (onLeave: string) => `export default { init: () => ({ left: 0 }), tick(state, inputs) {
      for (const input of inputs) if (input.kind === "leave" && input.id !== "trial-player") ${onLeave};
      return state;
    } };`;
    const first = await start(leaving("state.left++"));
    await first.server.room("tally", "main").create();
    await first.server.close();
    const second = await start(leaving(`throw new Error("stuck")`));
    (await play()).leave();
    await eventually(() => expect(second.log.join()).toMatch("stuck"));
    await second.server.close();
    await restore({ key: "main" });
    await start(leaving("state.left++"));
    const bob = await play();
    await eventually(() => expect(bob.tick).toBeGreaterThan(10));
    expect(bob.state).toEqual({ left: 0 });
  });

  it("a restored room has the lock that it had at the time", async () => {
    const { where, restore } = await place();
    const { start, play } = await site(where);
    const calling = (call: string) =>
      `export default { init: () => 0, tick: (state, inputs, ctx) => (ctx.${call}(), state) };`;
    for (const call of ["lock", "unlock"]) {
      const { server } = await start(calling(call));
      await (await play({ secret: SECRET })).leave();
      await server.close();
    }
    await restore({ key: "main" });
    await start(calling("unlock"));
    await expect(play()).rejects.toMatchObject({ code: "room-locked" });
  });

  it("every room is restored to before the deploy that is named, once, and that can be undone", async () => {
    const { where, restore, withStore } = await place();
    const { start } = await site(where);
    const statesUnder = async (code: string, keys = ["a", "b"]) => {
      const { server, runtime } = await start(code);
      for (const key of keys) await runtime.game("tally").open(key, {});
      const states = [...runnerOf(runtime).rooms.values()].map(({ host }) => host.simulation.state);
      if (keys.includes("ended") && code.includes(WIPE)) await server.room("tally", "ended").end();
      await server.close();
      return { states, hash: runtime.game("tally").bundle.hash };
    };
    await statesUnder(source("{ gold: 9 }", ""), ["a", "b", "ended"]);
    const { hash } = await statesUnder(nested(WIPE), ["a", "b", "ended"]);
    await statesUnder(nested(MIGRATE));
    expect(await withStore((store) => restorableBackups(store, Date.now()))).toHaveLength(4);
    await expect(restore({})).rejects.toThrow(`--before ${hash}`);
    await expect(restore({ key: "ended" })).rejects.toMatchObject({ code: "no-backup" });
    expect([await restore({ before: hash.slice(0, 6) }), await restore({ before: hash })]).toEqual([
      ["a", "b"],
      [],
    ]);
    expect(await restore({ key: "b", before: "restore" })).toEqual(["b"]);
    expect((await statesUnder(nested(MIGRATE))).states).toEqual([
      { purse: { gold: 9 } },
      { purse: { gold: 0 } },
    ]);
  });

  it("a server refuses to strand rooms or reports, until their name is kept or they are discarded", async () => {
    const { where, withStore } = await place();
    const game = await gameFrom(flat());
    const hooks = { onReport: () => Promise.reject(new Error("away")) };
    const old = await startServer({ ...where, games: { room: game }, hooks });
    await old.server.room("room", "main").create();
    await old.server.room("room", "main").send(5);
    await eventually(() => expect(old.log.join()).toMatch("onReport failed"));
    await old.server.close();
    await expect(startServer({ ...where, games: { game } })).rejects.toThrow(
      /1 live room and 1 undelivered report of the game "room"[\s\S]*games: { "room": [\s\S]*tickwork discard room/,
    );
    await (await startServer({ ...where, games: { game }, otherGames: ["room"] })).server.close();
    const dropped: unknown[] = [];
    await withStore((store) =>
      discardGame(nodePorts(store), "room", ({ json }) => dropped.push(JSON.parse(json).data)),
    );
    expect(dropped).toEqual([5]);
    await startServer({ ...where, games: { game } });
  });
});

describe.concurrent("a game that only another node lists", () => {
  const quiet = { info() {}, warn() {}, error() {} };
  async function oldNode(data: string) {
    const runtime = await startRuntime({ data, games: { room: skirmishGame }, logger: quiet });
    await runtime.game("room").open("main", {});
    await runtime.services.node.sync();
    return runtime;
  }

  it("is neither stranded nor discarded while that lives, and is named when it goes", async ({
    expect,
    onTestFinished,
  }) => {
    const data = mkdtempSync(join(tmpdir(), "tickwork-"));
    onTestFinished(() => rmSync(data, { recursive: true }));
    const old = await oldNode(data);
    const errors: string[] = [];
    const [next] = await Promise.all([
      startRuntime({
        data,
        games: { game: skirmishGame },
        logger: { ...quiet, error: (text) => errors.push(text) },
      }),
      expect(discardGame(nodePorts(old.services.node.store), "room", () => {})).rejects.toThrow(
        "Stop it first",
      ),
    ]);
    await old.stop();
    await eventually(() => expect(errors.join()).toMatch("tickwork discard room")).finally(() => next.stop());
  });

  it("is stranded if that has just crashed", async ({ expect, onTestFinished }) => {
    const data = mkdtempSync(join(tmpdir(), "tickwork-"));
    onTestFinished(() => rmSync(data, { recursive: true }));
    await (await oldNode(data)).stop();
    const store = await openSqliteStore(data);
    await store.heartbeat(
      { id: "dead", load: 1, startedAtMs: 0, codes: { room: "0" }, isDraining: false },
      500,
      false,
    );
    await store.close();
    await expect(startRuntime({ data, games: { game: skirmishGame } })).rejects.toMatchObject({
      code: "stranded-rooms",
    });
  });
});

it("keeps a room's backups for a week, and only so many", async () => {
  const store = await openSqliteStore(":memory:");
  const about = { game: "g", key: "k", roomId: "r", tick: 0, before: "c", atMs: Date.now() };
  const record = Uint8Array.from(range(20_000));
  for (const number of [0, ...range(102)])
    await store.compareAndSet([await backupEntries(store, { ...about, number }, record)]);
  const backups = await listBackups(store, about.atMs + BACKUP_MS - 1);
  expect(backups.map(({ number }) => number)).toEqual(range(102).slice(2));
  expect(await readBackup(store, backups[0])).toEqual(record);
  await expect(readBackup(store, { ...backups[0], number: 1 })).rejects.toMatchObject({ code: "no-backup" });
  expect(await listBackups(store, about.atMs + BACKUP_MS)).toEqual([]);
  await store.close();
});
