import { createHash } from "node:crypto";
import { realpath, stat } from "node:fs/promises";
import { dirname, isAbsolute, resolve } from "node:path";
import { type InputOptions, type OutputChunk, type Plugin, type RollupLog, rolldown } from "rolldown";
import { displayPath } from "../../adapters/node/loader/places.ts";
import { TickworkError } from "../../core/errors.ts";
import { REVISION, REVISION_EXPORT } from "../../core/simulation/revision.ts";
import { type GameBundle, SYSTEM_DECORATORS } from "../../game/bundle.ts";
import { SHADOWED_GLOBALS, STANDARD_GLOBALS, UNDETECTABLE_GLOBALS } from "../../game/realm/global-names.ts";
import { SIMULATION_TYPES } from "../../game/world/schema/schema.ts";
import { buildFailure, refusedImport } from "./build-errors.ts";
import { dataFilesPlugin, rawImportsPlugin } from "./data-files.ts";
import { gamePlugin } from "./game-plugin.ts";
import { globPlugins } from "./globs.ts";
import { GUARD_VARIABLES } from "./guard-keys.ts";
import { ServerOnlyCode } from "./server-only.ts";

const HASH_LENGTH = 20;

/** These win over the author's tsconfig.json, which gives its `paths` and its kind of class fields. */
const TRANSFORM: InputOptions["transform"] = {
  target: "es2022",
  ...SYSTEM_DECORATORS,
  // By default fields are set after constructor parameters, so that an initialiser can use an injected one.
  assumptions: { setPublicClassFields: true },
  typescript: { onlyRemoveTypeImports: false, removeClassFieldsWithoutInitializer: true },
  define: {
    ...Object.fromEntries(UNDETECTABLE_GLOBALS.map((name) => [`typeof ${name}`, '"undefined"'])),
    // The bundler drops calls to these whose result is unused, and the doctor must judge the code as written.
    Date: "__tickworkGlobal.Date",
    "Math.random": "__tickworkGlobal.Math.random",
    // The same code must run in development, in production and in replays of either.
    "process.env.NODE_ENV": '"production"',
    "import.meta.env": '{ MODE: "production", PROD: true, DEV: false }',
  },
};

/** Bundles the game whose entry module is at the given path. Faults in its source throw `"build-failed"`. */
export async function buildBundle(entryPath: string): Promise<GameBundle> {
  const entry = await findEntry(entryPath);
  const serverOnly = new ServerOnlyCode();
  const { chunk, files } = await bundleModules(entry, true, serverOnly.finder());
  if (/^module\.exports\b/m.test(chunk.code)) {
    throw new TickworkError(
      "build-failed",
      `${displayPath(entry)} is a CommonJS module. Write \`export default\` in place of \`module.exports =\`.`,
    );
  }
  const [engine, another] = SIMULATION_TYPES.filter((type) => chunk.imports.includes(`tickwork/${type}`));
  if (another) {
    throw new TickworkError(
      "build-failed",
      `${displayPath(entry)} uses both "tickwork/${engine}" and "tickwork/${another}". Import only the one that its schema's \`simulationType\` names.`,
    );
  }
  const code = wrap(chunk.code);
  const forClients = serverOnly.isUsed && (await bundleModules(entry, false, serverOnly.dropper(chunk)));
  const clientCode = forClients ? wrap(forClients.chunk.code) : "";
  const { sources = [], mappings = "" } = chunk.map ?? {};
  return {
    code,
    ...(clientCode && { clientCode }),
    // The wrapper takes the first line.
    map: JSON.stringify({ version: 3, sources, names: chunk.map?.names ?? [], mappings: `;${mappings}` }),
    hash: createHash("sha256").update(code).update(clientCode).digest("hex").slice(0, HASH_LENGTH),
    entry,
    files: [...new Set([entry, ...files.filter((file) => isAbsolute(file)).sort()])],
    ...(engine && { engine }),
  };
}

async function findEntry(path: string): Promise<string> {
  const found = await stat(path).catch(() => undefined);
  if (found?.isFile()) return realpath(path);
  const fault = found ? "is a folder" : "does not exist";
  throw new TickworkError(
    "build-failed",
    `${displayPath(resolve(path))} ${fault}. Give the path of the game's entry module, such as room.ts.`,
  );
}

async function bundleModules(
  entry: string,
  isServer: boolean,
  plugin: Plugin,
): Promise<{ chunk: OutputChunk; files: string[] }> {
  const folder = dirname(entry);
  const faults: RollupLog[] = [];
  const globbed = new Set<string>();
  const build = await rolldown({
    input: entry,
    cwd: folder,
    platform: "browser",
    transform: { ...TRANSFORM, define: { ...TRANSFORM?.define, "import.meta.server": `${isServer}` } },
    plugins: [
      gamePlugin(folder, (specifier, importer) => faults.push(refusedImport(specifier, importer))),
      ...globPlugins(folder, globbed),
      rawImportsPlugin(),
      dataFilesPlugin(),
      plugin,
    ],
    // Comments that mark each module would put paths into the code.
    experimental: { attachDebugInfo: "none" },
    onLog(_, log) {
      if (log.code === "UNRESOLVED_IMPORT") faults.push(log);
    },
  });
  try {
    const { output } = await build.generate({
      dir: folder,
      format: "cjs",
      exports: "named",
      esModule: false,
      strict: false,
      codeSplitting: false,
      keepNames: true,
      comments: false,
      // The default, "dce-only", works out calls to Math with the bundler's own arithmetic.
      minify: false,
      sourcemap: "hidden",
      sourcemapExcludeSources: true,
    });
    // The chunk does not list a file whose constants were all inlined.
    if (faults.length === 0) return { chunk: output[0], files: [...(await build.watchFiles), ...globbed] };
  } catch (error) {
    const { errors } = error as { errors?: RollupLog[] };
    if (!errors) throw error;
    faults.push(...errors);
  } finally {
    await build.close();
  }
  throw buildFailure(faults, folder);
}

function wrap(modules: string): string {
  // A test such as `typeof SharedArrayBuffer` must come out alike on every host. Naming a local here is harmless.
  const tested = [...modules.matchAll(/\btypeof ([A-Z][\w$]*)/g)].map(([, name]) => name);
  const names = new Set([...SHADOWED_GLOBALS, ...tested.filter((name) => !STANDARD_GLOBALS.includes(name))]);
  const opening = `(function (realm) { "use strict"; const { ${[...names].join(", ")} } = realm; ${GUARD_VARIABLES} const exports = { ${REVISION_EXPORT}: ${REVISION} }; (function () {`;
  return `${opening}\n${modules}\n})(); return exports; })`;
}
