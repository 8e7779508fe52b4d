import { GameServer, type Server, type ServerOptions } from "../../adapters/node/game-server.ts";
import { TickworkError } from "../../core/errors.ts";
import type { LoadedGame } from "../../game/loaded-game.ts";
import { gamesOf } from "../../runtime/config.ts";
import type { GameOptions } from "../../runtime/rooms/game-options.ts";
import { checkConfig } from "./check-config.ts";

/**
 * Makes a server for the given games. One given by its path is built first, and must pass the doctor.
 * @example const server = await createServer({ games: { chess: "./chess/room.ts" }, data: "./data" });
 */
export async function createServer(options: ServerOptions): Promise<Server> {
  const { pages, logger, ...config } = options;
  checkConfig(config, "createServer");
  const games = await Promise.all(
    [...gamesOf(config)].map(async ([name, game]) => [name, { ...game, entry: await load(game) }] as const),
  );
  if (games.length === 0) {
    throw new TickworkError("bad-config", 'createServer needs a game: games: { main: "./room.ts" }.');
  }
  return GameServer.start({ ...options, games: Object.fromEntries(games) });
}

async function load({
  entry,
  hooks,
}: GameOptions & { entry: string | URL | LoadedGame }): Promise<LoadedGame> {
  if (typeof entry !== "string" && !(entry instanceof URL)) return entry;
  // Loaded here, so that a server given built games never loads the bundler.
  const [{ loadGame }, { assertHealthy }] = await Promise.all([
    import("../bundle/load-game.ts"),
    import("../doctor/assert-healthy.ts"),
  ]);
  const loaded = await loadGame(entry);
  assertHealthy(loaded, undefined, { hasAccounts: hooks?.authenticate !== undefined });
  return loaded;
}
