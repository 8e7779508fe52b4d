import { copyFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { eventually, startServer } from "../../adapters/node/fixtures/loopback.ts";
import { temporaryFolder } from "../../adapters/node/fixtures/redis.ts";
import { openBundle } from "../../adapters/node/loader/open-bundle.ts";
import { readRecording } from "../../core/journal/recording.ts";

const fixture = (name: string) => new URL(`../../core/journal/fixtures/format-1/${name}`, import.meta.url);

it("times out the players of a room and a world that format 1 stored, though nobody asks for them", async () => {
  const data = temporaryFolder();
  copyFileSync(fixture("journal.db"), join(data, "journal.db"));
  const expected = JSON.parse(readFileSync(fixture("expected.json"), "utf8"));
  const load = (game: string) => {
    const { bundle } = readRecording(readFileSync(fixture(`${game}.replay`))).codes.get(expected[game].code)!;
    return openBundle({ ...bundle, files: [] });
  };
  const reasons: string[] = [];
  const { log } = await startServer({
    games: { room: await load("room"), world: await load("world") },
    data,
    graceMs: 50,
    hooks: { onPlayerLeave: (_ctx, _player, reason) => void reasons.push(reason) },
  });
  await eventually(() => expect([reasons, log]).toEqual([["timeout", "timeout"], []]));
});
