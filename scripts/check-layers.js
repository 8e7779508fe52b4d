// Holds the source to its layers: each imports only from itself and from those before it.
import { readdirSync, readFileSync } from "node:fs";
import { isBuiltin } from "node:module";
import { posix } from "node:path";
import { parseSync } from "rolldown/utils";

const LAYERS = [
  "core/errors.ts",
  "core/math",
  "core/codec",
  "core/simulation",
  "core/journal",
  "core/protocol",
  "game/realm",
  "game/history",
  "game/interest",
  "game/room",
  "game/world",
  "game/physics",
  "game",
  "host",
  "client",
  "runtime",
  "adapters/simulated",
  "adapters/stores/tables",
  "adapters/stores/memory",
  "adapters/page",
  "adapters/stores",
  "adapters/node",
  "tools",
  "cli",
];
/** Those before it run in a page too. */
const FIRST_ON_NODE = LAYERS.indexOf("adapters/stores");
const NODE_GLOBAL = /(?<![\w.])(Buffer|process|setImmediate)[.(]\w/;
/** The runtime is given these as ports, and what it runs as arguments. */
const AMBIENT =
  /(?<![\w.#])(setTimeout|setInterval|fetch)\(|\b(Date\.now|performance\.now|Math\.random|crypto\.\w+)\(/;

const layerOf = (path) => LAYERS.findIndex((layer) => path === layer || path.startsWith(`${layer}/`));
const faults = [];
for (const entry of readdirSync("src", { recursive: true })) {
  const path = entry.replaceAll("\\", "/");
  if (!/\.tsx?$/.test(path) || /\.test\.|(^|\/)fixtures\//.test(path)) continue;
  const text = readFileSync(`src/${path}`, "utf8");
  const layer = layerOf(path);
  const fault = (message) => faults.push(`src/${path}: ${message}`);
  if (layer < 0) fault("It is in no layer.");
  const { module } = parseSync(path, text);
  const imports = [
    ...module.staticImports.map(({ moduleRequest }) => moduleRequest.value),
    ...module.staticExports.flatMap(({ entries }) =>
      entries.flatMap((entry) => entry.moduleRequest?.value ?? []),
    ),
    ...module.dynamicImports.map(({ moduleRequest: { start, end } }) => text.slice(start + 1, end - 1)),
  ];
  for (const name of new Set(imports)) {
    const target = name.startsWith(".") && posix.join(posix.dirname(path), name);
    if (isBuiltin(name) && layer < FIRST_ON_NODE) fault(`It imports ${name}, and must run without Node.`);
    if (target && layerOf(target) > layer) fault(`It imports ${target}, which is in a later layer.`);
  }
  if (!/^(host|runtime)\//.test(path)) continue;
  const [ambient] = NODE_GLOBAL.exec(text) ?? AMBIENT.exec(text) ?? [];
  if (ambient) fault(`It uses ${ambient} and not a port.`);
}
for (const fault of faults) console.error(fault);
if (faults.length > 0)
  console.error("The layers are listed in scripts/check-layers.js, and described in docs/architecture.md.");
process.exitCode = faults.length > 0 ? 1 : 0;
