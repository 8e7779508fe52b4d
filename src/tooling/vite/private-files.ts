import { basename } from "node:path";
import { type Plugin, resolveConfig } from "vite";

const DATA_FILES = "**/.tickwork/**";

/** Vite serves any file of a project. A config holds secrets, and the data folder holds every room's hidden state. */
export function privateFilesPlugin(configFile: string | undefined): Plugin {
  return {
    name: "tickwork:private-files",
    apply: "serve",
    async config() {
      // A list replaces Vite's own, which it does not export.
      const defaults = await resolveConfig({ configFile: false, envDir: false }, "serve");
      const ours = [
        "tickwork.config.*",
        ...(configFile ? [basename(configFile)] : []),
        "**/server/config.mjs",
      ];
      return {
        server: {
          fs: { deny: [...defaults.server.fs.deny, ...ours, DATA_FILES] },
          watch: { ignored: [DATA_FILES] },
        },
      };
    },
  };
}
