import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { liveBytes } from "../../bench/measure.js";
import { answerCalls } from "../../bench/server/calls.js";
import { openBundle } from "../../dist/bundle/loaded-game.js";
import { GameServer } from "../../dist/server/game-server.js";
import { loadGame } from "../../dist/testing/index.js";

const data = mkdtempSync(join(tmpdir(), "tickwork-soak-"));
process.on("exit", () => rmSync(data, { recursive: true }));
const games = {
  room: { entry: await loadGame(new URL("./room.js", import.meta.url)) },
  world: {
    entry: await loadGame(new URL("../../src/world/fixtures/game.ts", import.meta.url)),
    emptyTimeoutMs: 5000,
  },
};
const troubles = [];
// Bad input is meant to be logged. A room that stops, a desync or a failed store is not.
const note = (message) =>
  /stopped|healed|could not|otherwise|failed:|another node/.test(message) && troubles.push(message);
const server = await GameServer.start({
  games,
  data,
  graceMs: 3000,
  clientsFollowCode: true,
  hooks: { onReport() {}, onMatchEnd() {} },
  logger: { info() {}, warn: note, error: note },
});
const url = await server.listen({ port: 0 });

answerCalls({
  url: () => url,
  sample: () => ({
    liveMB: liveBytes() / 1e6,
    rssMB: process.memoryUsage.rss() / 1e6,
    rooms: server.rooms().length,
    troubles,
  }),
  async reload(serial) {
    const name = serial % 2 === 0 ? "room" : "world";
    const { bundle } = games[name].entry;
    const edited = { ...bundle, code: `${bundle.code} /* ${serial} */`, hash: `${bundle.hash}-${serial}` };
    server.engine.game(name).reload(await openBundle(edited));
  },
  close: () => server.close(),
});
