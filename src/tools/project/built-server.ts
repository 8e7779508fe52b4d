/*
 * What `tickwork build` writes, and `tickwork serve` reads without loading a bundler:
 *
 *   client/             the pages, and nothing else that is public
 *   server/games.json   each game's bundle and the path of its page
 *   server/config.mjs   the config, if there is one
 *   server/sources.json what it was made from
 */
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type { ServerOptions } from "../../adapters/node/game-server.ts";
import { openBundle } from "../../adapters/node/loader/open-bundle.ts";
import type { GameBundle } from "../../game/bundle.ts";
import type { LoadedGame } from "../../game/loaded-game.ts";
import { type Config, gamesOf } from "../../runtime/config.ts";
import { configFrom } from "./config-file.ts";

export type BuiltGames = Readonly<Record<string, { readonly bundle: GameBundle; readonly page: string }>>;

export function builtPaths(outDir: string): Record<"client" | "server" | "games" | "config", string> {
  const server = join(outDir, "server");
  return {
    client: join(outDir, "client"),
    server,
    games: join(server, "games.json"),
    config: join(server, "config.mjs"),
  };
}

/** What a server needs to run the build in `outDir`. The config is the build's own, unless one is given. */
export async function readBuild(
  outDir: string,
  given?: Config,
): Promise<{ options: ServerOptions<LoadedGame>; games: BuiltGames }> {
  const paths = builtPaths(outDir);
  const games: BuiltGames = JSON.parse(readFileSync(paths.games, "utf8"));
  const config =
    given ??
    (existsSync(paths.config)
      ? await configFrom(import(pathToFileURL(paths.config).href), paths.config)
      : {});
  const configured = gamesOf(config);
  const loaded = await Promise.all(
    Object.entries(games).map(async ([name, { bundle }]) => [
      name,
      { ...configured.get(name), entry: await openBundle(bundle) },
    ]),
  );
  const pages = existsSync(paths.client) ? paths.client : undefined;
  return { options: { ...config, games: Object.fromEntries(loaded), pages }, games };
}
