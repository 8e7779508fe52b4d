import { existsSync } from "node:fs";
import type { ServerResponse } from "node:http";
import { basename, join, posix, relative, resolve } from "node:path";
import { normalizePath, type Plugin, resolveConfig, type ViteDevServer } from "vite";
import { type DeepLink, findDeepLink } from "../../adapters/node/deep-links.ts";
import { isPackagePath } from "../../game/bundle.ts";
import { isWithin } from "../project/project.ts";

const DATA_FILES = "**/.tickwork/**";
/** A coverage report has a page like this for each source file, with its text. */
const SOURCE_LISTINGS = "*.{js,jsx,mjs,cjs,ts,tsx,mts,cts}.html";
const NOT_SERVED =
  "This file is not served. If it is meant for players, import it from a page or move it to public/.";

/**
 * By itself Vite serves any file of a project: secrets, journals, the rules of a game that hides its state. No list
 * could name them all, so it is left to serve what a build would publish: the pages, what they use, and `public/`.
 */
export function privateFilesPlugin(configFile: string | undefined): Plugin {
  return {
    name: "tickwork:private-files",
    // Vitest loads every file through Vite, and has no page to serve.
    apply: (_, { command, mode }) => command === "serve" && mode !== "test" && !process.env.VITEST,
    config: {
      order: "post",
      async handler(config) {
        const root = resolve(config.root ?? ".");
        // A list replaces Vite's own, which it does not export.
        const defaults = await resolveConfig({ configFile: false, envDir: false }, "serve");
        const { allow = [], deny = [] } = config.server?.fs ?? {};
        const configs = [
          "tickwork.config.*",
          ...(configFile ? [basename(configFile)] : []),
          "**/server/config.mjs",
        ];
        config.server ??= {};
        // Returned, these lists would be added to the project's. Vite allows what a page uses wherever it lies.
        config.server.fs = {
          strict: "extended",
          allow: allow.filter((folder) => !isWithin(root, resolve(root, folder))),
          deny: [...defaults.server.fs.deny, ...deny, ...configs, DATA_FILES, SOURCE_LISTINGS],
        };
        return { server: { watch: { ignored: [DATA_FILES] } } };
      },
    },
    configResolved({ server, cacheDir }) {
      // The pages' packages, bundled. A browser keeps them, and so may ask for one whose importer Vite never saw.
      server.fs.allow.push(posix.join(cacheDir, "deps"));
    },
    configureServer(vite) {
      vite.middlewares.use((request, response, next) => {
        const [url] = (request.url ?? "").split("?");
        hideRefusalPage(response);
        response.once("finish", () => {
          if (response.statusCode !== 403 || !existsSync(join(vite.config.root, url)) || url === "/") return;
          vite.config.logger.warnOnce(
            `${url} is not served. If it is meant for players, import it from a page or move it to public/.`,
          );
        });
        // A malformed address allows nothing, and Vite answers it.
        allowEntry(vite, url, findDeepLink(vite.config.root, request)).then(
          () => next(),
          () => next(),
        );
      });
    },
  };
}

/** Vite's own page for a refused file gives that file's path on this machine, and those of the allowed folders. */
function hideRefusalPage(response: ServerResponse): void {
  response.write = new Proxy(response.write, {
    apply: (write, self, [chunk, ...rest]) => {
      // A proxied server's refusals come as buffers, and are left alone.
      const isRefusal = response.statusCode === 403 && typeof chunk === "string";
      return Reflect.apply(write, self, [isRefusal ? NOT_SERVED : chunk, ...rest]);
    },
  });
}

/** Allows what a browser may ask for though nothing imports it: a page, or a script that a plugin adds to one. */
async function allowEntry(
  { config, environments: { client } }: ViteDevServer,
  url: string,
  link?: DeepLink,
): Promise<void> {
  const path = decodeURIComponent(url.startsWith(config.base) ? url.slice(config.base.length - 1) : url);
  // Vite would take the start of such a name for a file of its own, and allow that too.
  if (/[?#]/.test(path)) return;
  for (const name of [
    path,
    `${path}.html`,
    `${path}/index.html`,
    ...(link ? [relative(config.root, link.file)] : []),
  ]) {
    const file = join(config.root, name);
    if (file.endsWith(".html") && isWithin(file, config.root) && !isPackagePath(name) && existsSync(file))
      client.addSafeModule(normalizePath(file));
  }
  const isVirtual = /^\/(?:@|__)/.test(path) && !existsSync(path);
  if (isVirtual && (await client.pluginContainer.resolveId(path))?.id === path) client.addSafeModule(path);
}
