import { readFile } from "node:fs/promises";
import type { Plugin } from "rolldown";
import type { Plugin as VitePlugin } from "vite";

/** JSON under another name: Tiled's maps, tile sets, templates and worlds, LDtk's projects and levels, GeoJSON. */
const DATA_FILE = /\.(?:tmj|tsj|tj|world|ldtk|ldtkl|geojson)$/i;
const RAW_QUERY = /\?raw$/;

/** Whether `dataFilesPlugin` makes this module. */
export function isDataFile(id: string): boolean {
  return DATA_FILE.test(id) || RAW_QUERY.test(id);
}

/** The file that a module is made from. */
function fileOf(id: string): string {
  return id.replace(RAW_QUERY, "");
}

/**
 * Makes modules of data files and of `?raw` imports, for game code and pages alike. It is a transform, since a
 * `load` hook would come before the dev server's check of which files it may serve.
 */
export function dataFilesPlugin(): Plugin & VitePlugin {
  return {
    name: "tickwork:data-files",
    transform: {
      filter: { id: { include: [DATA_FILE, RAW_QUERY], exclude: /^\0/ } },
      async handler(_: string, id: string) {
        const text = await readText(fileOf(id));
        if (RAW_QUERY.test(id)) return moduleOf(JSON.stringify(text));
        try {
          // As one string, a large map costs the bundler, the doctor and the browser next to nothing.
          return moduleOf(`/* @__PURE__ */ JSON.parse(${JSON.stringify(JSON.stringify(JSON.parse(text)))})`);
        } catch (thrown) {
          // The bundler says where JSON is broken, which `JSON.parse` often does not.
          if (!("environment" in this)) return { code: text, map: null, moduleType: "json" };
          throw new Error(`${id} is not JSON. ${(thrown as Error).message}`);
        }
      },
    },
  };
}

/** Gives the game's bundler a module for `?raw`, as Vite has for pages. `dataFilesPlugin` fills it. */
export function rawImportsPlugin(): Plugin {
  return {
    name: "tickwork:raw-imports",
    load: {
      filter: { id: RAW_QUERY },
      handler(id) {
        this.addWatchFile(fileOf(id));
        return { code: "", moduleType: "js" };
      },
    },
  };
}

function moduleOf(expression: string) {
  return { code: `export default ${expression};`, map: { mappings: "" }, moduleType: "js" };
}

/** Git and editors change line endings and byte order marks, which must not change the game. */
async function readText(file: string): Promise<string> {
  const bytes = await readFile(file);
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes).replace(/\r\n?/g, "\n");
  } catch {
    throw new Error(`${file} is not UTF-8 text. Save it as UTF-8.`);
  }
}
