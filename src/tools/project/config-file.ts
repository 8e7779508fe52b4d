import { dirname } from "node:path";
import { pathToFileURL } from "node:url";
import { stripVTControlCharacters } from "node:util";
import { displayPath } from "../../adapters/node/loader/places.ts";
import { messageOf, TickworkError } from "../../core/errors.ts";
import { SYSTEM_DECORATORS } from "../../game/bundle.ts";
import type { Config } from "../../runtime/config.ts";
import { ownEntryFiles } from "../bundle/own-entries.ts";
import { checkConfig } from "../server/check-config.ts";

const SHARED = "\0shared:";

/** The checked default export of a config module that is being imported. */
export async function configFrom(
  importing: Promise<{ readonly default?: unknown }>,
  file: string,
): Promise<Config> {
  const module = await importing.catch((cause: unknown) => {
    const message = `${displayPath(file)} did not load: ${stripVTControlCharacters(messageOf(cause))}`;
    throw new TickworkError("bad-config", message, { cause });
  });
  if (module.default === undefined) {
    const advice = "End it with `export default defineConfig({ … })`.";
    throw new TickworkError("bad-config", `${displayPath(file)} has no default export. ${advice}`);
  }
  checkConfig(module.default, displayPath(file));
  return module.default as Config;
}

/** Runs a `tickwork.config.ts` from its source. */
export async function loadConfig(file: string): Promise<Config> {
  const [{ runnerImport }, { buildFailure }] = await Promise.all([
    import("vite"),
    import("../bundle/build-errors.ts"),
  ]);
  const own = ownEntryFiles();
  // Node runs the built package itself, so the config shares this process's copy. Source has to go through Vite.
  const resolveId = (specifier: string): string | undefined => {
    const path = own.get(specifier);
    return path?.endsWith(".js") ? SHARED + specifier : path;
  };
  const load = (id: string): string | undefined => {
    const path = id.startsWith(SHARED) ? own.get(id.slice(SHARED.length)) : undefined;
    if (path === undefined) return undefined;
    // Vite would run a `file:` address itself, even one marked external. One of `data:` it leaves to Node.
    const source = `export * from ${JSON.stringify(pathToFileURL(path))};`;
    return `export * from "data:text/javascript,${encodeURIComponent(source)}";`;
  };
  const importing = runnerImport<{ default?: unknown }>(file, {
    root: dirname(file),
    logLevel: "silent",
    oxc: SYSTEM_DECORATORS,
    // Or else a file that the config imports would look for Tickwork from its own folder, and never ask the plugin.
    environments: { inline: { resolve: { noExternal: [...own.keys()] } } },
    plugins: [{ name: "tickwork:config", enforce: "pre", resolveId, load }],
  });
  return configFrom(
    importing.then(
      ({ module }) => module,
      (thrown) =>
        Promise.reject(thrown?.errors?.[0]?.loc ? buildFailure(thrown.errors, dirname(file)) : thrown),
    ),
    file,
  );
}
