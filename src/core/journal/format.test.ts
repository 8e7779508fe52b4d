// Files that scripts/write-format-fixtures.js wrote. If a change breaks these, it breaks users' saved rooms and replays.
import { copyFileSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { describe, expect, it } from "vitest";
import { startServer } from "../../adapters/node/fixtures/loopback.ts";
import { redisPath, startRedis, temporaryFolder } from "../../adapters/node/fixtures/redis.ts";
import type { GameServer } from "../../adapters/node/game-server.ts";
import { openBundle } from "../../adapters/node/loader/open-bundle.ts";
import { openRecordedGames } from "../../adapters/node/loader/recorded-games.ts";
import { openRedisStore } from "../../adapters/stores/redis/redis-store.ts";
import { openSqliteStore } from "../../adapters/stores/sqlite/sqlite-store.ts";
import { hosted } from "../../runtime/fixtures/hosted.ts";
import type { Claimed } from "../../runtime/store.ts";
import { FORMAT_VERSION, RecordCodec } from "./record.ts";
import { readRecording } from "./recording.ts";
import { ReplayCursor } from "./replay-cursor.ts";
import { verify } from "./verification.ts";

const fixtures = fileURLToPath(new URL("./fixtures", import.meta.url));
const formats = readdirSync(fixtures).filter((name) => name.startsWith("format-"));

/** A Redis that holds a room's records and bundles, byte for byte. */
async function copyToRedis(data: string, game: string) {
  const { url } = await startRedis();
  const [from, to, name] = [await openSqliteStore(data), await openRedisStore(url), { game, key: "main" }];
  const records = (await from.readLog(name))!.map((bytes) => {
    const record = new RecordCodec().decode(bytes);
    return record.kind === "checkpoint"
      ? { bytes, isCheckpoint: true, code: record.code }
      : { bytes, isCheckpoint: false };
  });
  for (const { code } of records) if (code) await to.saveBundle(code, (await from.loadBundle(code))!);
  await to.heartbeat({ id: "old", load: 0, startedAtMs: 0, codes: {}, isDraining: false }, 60_000, false);
  const { id, epoch } = (await to.claim(name, "old", "copied")) as Claimed;
  await to.commit("old", [{ id, epoch, firstSeq: 0, records, metadata: "{}", parting: "release" }]);
  await to.retire("old");
  await Promise.all([from.close(), to.close()]);
  return url;
}

it("has fixtures of the current format", () => expect(formats).toContain(`format-${FORMAT_VERSION}`));

describe.each(formats.flatMap((format) => ["room", "world"].map((game) => [format, game])))(
  "%s, a %s",
  (format, game) => {
    const pathOf = (name: string) => join(fixtures, format, name);
    const expected = JSON.parse(readFileSync(pathOf("expected.json"), "utf8"))[game];
    const recorded = () => readRecording(readFileSync(pathOf(`${game}.replay`)));

    async function expectWhole(recording: ReturnType<typeof recorded>) {
      const { games } = await openRecordedGames(recording);
      const { matched, divergence } = verify(recording.segments, games);
      const cursor = new ReplayCursor(recording.segments, games);
      cursor.seek(expected.tick);
      expect([games.size, divergence, cursor.simulation.hash()]).toEqual([2, undefined, expected.hash]);
      expect(matched).toBeGreaterThanOrEqual(3);
    }

    it("replays across its change of code", () => expectWhole(recorded()));

    it.for(["SQLite", "Redis"])(
      "resumes from %s with the hash that it had, and exports whole",
      async (kind, { skip }) => {
        skip(kind === "Redis" && !redisPath);
        const data = temporaryFolder();
        copyFileSync(pathOf("journal.db"), join(data, "journal.db"));
        const store = kind === "Redis" ? { data: undefined, redis: await copyToRedis(data, game) } : { data };
        const loaded = await openBundle({ ...recorded().codes.get(expected.code)!.bundle, files: [] });
        // The journal holds both games. If the other were served, its room would be resumed too.
        const otherGames = [game === "room" ? "world" : "room"];
        const { server, log } = await startServer({ games: { [game]: loaded }, otherGames, ...store });
        const { runtime } = server as GameServer;
        await runtime.game(game).open("main");
        const { host } = hosted(runtime);
        expect({ tick: host.tick, hash: host.simulation.hash(), code: host.code }).toEqual(expected);
        expect([host.peerCount, log]).toEqual([1, []]);
        await expectWhole(readRecording(await server.room(game, "main").recording()));
      },
    );
  },
);
