import { resolve } from "node:path";
import type { Plugin } from "vite";
import { openProject, type Project } from "../project/project.ts";
import { findProjectSchemas, generateAll } from "../project/schemas.ts";
import { bannerPlugin } from "./banner.ts";
import { deepLinksPlugin } from "./deep-links.ts";
import { restrictAccess } from "./dev-access.ts";
import { DevGames } from "./dev-games.ts";
import { DevToken } from "./dev-token.ts";
import { devtoolsLinkPlugin } from "./devtools-link.ts";
import { packageMapsPlugin } from "./package-maps.ts";
import { pagePlugins } from "./page-plugins.ts";
import { privateFilesPlugin } from "./private-files.ts";

const NAME = "tickwork";
const WATCHER_THROTTLE_MS = 60;

export interface PluginOptions {
  /** The game's entry, from Vite's root. Default: the config's games, or else `room.ts` or `game.ts`. */
  readonly entry?: string;
  /** Default: the `tickwork.config.ts` in Vite's root, if there is one. */
  readonly config?: string;
}

/**
 * For a project with a Vite or Vitest config of its own: runs the game server on Vite's port with hot reload,
 * generates worlds' code, and sets the compiler up for systems.
 * @example export default { plugins: [tickwork({ entry: "src/room.ts" })] };
 */
export function tickwork(options: PluginOptions = {}): Plugin[] {
  return pluginsFor(
    (root) => openProject({ ...options, cwd: root }, root),
    options.config,
    (link) => console.log(`  devtools: ${link}`),
  );
}

/** `showLink` is given the devtools' address, with its token, once the server listens. */
export function pluginsFor(
  open: (root: string) => Promise<Project>,
  configFile: string | undefined,
  showLink: (link: URL) => void,
): Plugin[] {
  let games: DevGames | undefined;
  let token: DevToken | undefined;
  let isInCharge = false;
  const api = {};
  const core: Plugin = {
    name: NAME,
    api,
    async configResolved({ root, plugins }) {
      // `tickwork dev` adds this plugin after any that the project's own config lists.
      isInCharge = plugins.findLast((plugin) => plugin.name === NAME)?.api === api;
      if (isInCharge) await generateAll(findProjectSchemas(resolve(root)));
    },
    async configureServer(vite) {
      // Under Vitest there is nobody to play.
      if (!isInCharge || !vite.httpServer || vite.config.mode === "test") return;
      if (!games || !token) {
        const project = await open(resolve(vite.config.root));
        games = await DevGames.start(project, console);
        token = new DevToken(project.config.adminToken);
        const { link } = token;
        vite.httpServer.once("listening", () => {
          const { local = [], network = [] } = vite.resolvedUrls ?? {};
          showLink(new URL(link, [...local, ...network][0] ?? "http://localhost"));
        });
      }
      restrictAccess(vite, token);
      games.attach(vite);
    },
    async closeBundle() {
      await games?.detach(this.environment);
    },
    async hotUpdate({ file, type, read }) {
      if (!games || this.environment.name !== "client") return undefined;
      // It waits out an editor that empties a file before writing it.
      const content = async (): Promise<string | undefined> => Promise.resolve(read()).catch(() => undefined);
      const saved = type === "delete" ? undefined : await content();
      // The watcher drops a change that follows another closely, as a formatter's does.
      setTimeout(
        async () => (await content()) === saved || games?.fileChanged(file),
        WATCHER_THROTTLE_MS,
      ).unref();
      return (await games.fileChanged(file)) ? undefined : [];
    },
  };
  return [
    ...pagePlugins(),
    bannerPlugin(),
    deepLinksPlugin(),
    devtoolsLinkPlugin(),
    packageMapsPlugin(),
    privateFilesPlugin(configFile),
    core,
  ];
}
