// The server under test, in a process of its own. It is given built games, so it loads no bundler.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { liveBytes } from "../../bench/measure.js";
import { answerCalls } from "../../bench/server/calls.js";
import { GameServer } from "../../dist/adapters/node/game-server.js";
import { openBundle } from "../../dist/adapters/node/loader/open-bundle.js";
import { Debugger } from "../../dist/runtime/debugger.js";

const data = mkdtempSync(join(tmpdir(), "tickwork-soak-"));
process.on("exit", () => rmSync(data, { recursive: true }));
const log = [];
const note = (line) => log.push(line);
let server;
let reloads = 0;

answerCalls({
  async start({ games, ...config }) {
    for (const game of Object.values(games)) game.entry = await openBundle(game.entry);
    const authenticate = ({ token, guestId }) => ({ id: token ?? guestId });
    const hooks = { authenticate, onReport() {}, onMatchEnd() {} };
    const logger = { info() {}, warn: note, error: note };
    server = await GameServer.start({
      ...config,
      games,
      data,
      hooks,
      requests: { echo: (data) => data, hang: () => new Promise(() => {}) },
      logger,
      clientsFollowCode: true,
      workers: 0,
    });
    return server.listen({ port: 0 });
  },
  takeLog: () => log.splice(0),
  rooms: () => server.rooms().length,
  memory: () => ({ liveMB: liveBytes() / 1e6, rssMB: process.memoryUsage.rss() / 1e6 }),
  peakRssMB: () => (process.resourceUsage().maxRSS * 1024) / 1e6,
  async reload(name) {
    const rooms = server.runtime.game(name);
    const code = `${rooms.bundle.code}\n`;
    const next = await openBundle({ ...rooms.bundle, code, hash: `reload-${++reloads}` });
    new Debugger(server.runtime).prepareReload(name, next)();
  },
  release: (game, key) => server.runtime.game(game).rooms.get(key).release(),
  /** The code of each send's error, or `null`. */
  mail(game, key, events) {
    const room = server.room(game, key);
    const send = (event) =>
      room.send(event).then(
        () => null,
        ({ code }) => code,
      );
    return Promise.all(events.map(send));
  },
  saveProfile: (bytes) =>
    server
      .profile("hero", "ann")
      .update(() => "x".repeat(bytes - 2))
      .then(
        () => null,
        ({ code }) => code,
      ),
  create: (game, key) =>
    server
      .room(game, key)
      .create()
      .catch(({ code }) => code),
  async journalBytes(game, key) {
    const { node } = server.runtime.services;
    await node.sync();
    return (await node.store.readLog({ game, key })).reduce((sum, { length }) => sum + length, 0);
  },
  queuedBytes(game, key) {
    const { id } = server.runtime.game(game).rooms.get(key);
    const { peers } = server.runtime.services.runner.rooms.get(id).host;
    return Math.max(...peers.map(({ channel }) => channel?.link.bufferedBytes ?? 0));
  },
  close: () => server.close(),
});
