import { dirname } from "node:path";
import { pathToFileURL } from "node:url";
import { stripVTControlCharacters } from "node:util";
import { ownEntryFiles } from "../../bundle/own-entries.ts";
import { displayPath } from "../../bundle/places.ts";
import { messageOf, TickworkError } from "../../errors.ts";
import { type Config, checkConfig } from "../../server/config.ts";

/** The checked default export of a config module. */
export function configIn(module: { readonly default?: unknown }, file: string): Config {
  if (module.default === undefined) {
    const advice = "End it with `export default defineConfig({ … })`.";
    throw new TickworkError("bad-config", `${displayPath(file)} has no default export. ${advice}`);
  }
  checkConfig(module.default, displayPath(file));
  return module.default as Config;
}

/** Runs a `tickwork.config.ts` from its source. */
export async function loadConfig(file: string): Promise<Config> {
  const { runnerImport } = await import("vite");
  const own = ownEntryFiles();
  // Node runs the built package itself, so the config shares this process's copy. Source has to go through Vite.
  const resolveId = (specifier: string): { id: string; external: boolean } | undefined => {
    const path = own.get(specifier);
    const external = path?.endsWith(".js") ?? false;
    return path === undefined ? undefined : { id: external ? pathToFileURL(path).href : path, external };
  };
  const imported = await runnerImport<{ default?: unknown }>(file, {
    root: dirname(file),
    logLevel: "silent",
    oxc: { decorator: { legacy: true, emitDecoratorMetadata: true } },
    plugins: [{ name: "tickwork:config", enforce: "pre", resolveId }],
  }).catch((cause: unknown) => {
    const message = `${displayPath(file)} did not load: ${stripVTControlCharacters(messageOf(cause))}`;
    throw new TickworkError("bad-config", message, { cause });
  });
  return configIn(imported.module, file);
}
