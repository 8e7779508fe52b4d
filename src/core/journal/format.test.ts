// Files that scripts/write-format-fixtures.js wrote. If a change breaks these, it breaks users' saved rooms and replays.
import { copyFileSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { describe, expect, it } from "vitest";
import { startServer } from "../../adapters/node/fixtures/loopback.ts";
import { temporaryFolder } from "../../adapters/node/fixtures/redis.ts";
import type { GameServer } from "../../adapters/node/game-server.ts";
import { openBundle } from "../../adapters/node/loader/open-bundle.ts";
import { openRecordedGames } from "../../adapters/node/loader/recorded-games.ts";
import { hosted } from "../../runtime/fixtures/hosted.ts";
import { FORMAT_VERSION } from "./record.ts";
import { readRecording } from "./recording.ts";
import { ReplayCursor } from "./replay-cursor.ts";
import { verify } from "./verification.ts";

const fixtures = fileURLToPath(new URL("./fixtures", import.meta.url));
const formats = readdirSync(fixtures).filter((name) => name.startsWith("format-"));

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

    it("resumes from the journal with the hash that it had, and exports whole", async () => {
      const data = temporaryFolder();
      copyFileSync(pathOf("journal.db"), join(data, "journal.db"));
      const loaded = await openBundle({ ...recorded().codes.get(expected.code)!.bundle, files: [] });
      // The journal holds both games. The other is named so that it is not stranded, and is never opened.
      const { server, log } = await startServer({ games: { room: loaded, world: loaded }, data });
      const { runtime } = server as GameServer;
      await runtime.game(game).open("main");
      const { host } = hosted(runtime);
      expect({ tick: host.tick, hash: host.simulation.hash(), code: host.code }).toEqual(expected);
      expect([host.peerCount, log]).toEqual([1, []]);
      await expectWhole(readRecording(await server.room(game, "main").recording()));
    });
  },
);
