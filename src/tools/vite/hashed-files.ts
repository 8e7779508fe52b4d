import type { Plugin } from "vite";
import { HASHED_FILES } from "../../adapters/node/static-files.ts";

/**
 * Lists, for the server, the built files that may be cached for good. Vite's own manifest does not say whether a
 * name holds a hash, and a project's config may have taken it out.
 */
export function hashedFilesPlugin(): Plugin {
  return {
    name: "tickwork:hashed-files",
    apply: "build",
    generateBundle: {
      order: "post",
      handler({ assetFileNames }, bundle) {
        const hashesAssets = typeof assetFileNames === "string" && assetFileNames.includes("[hash");
        const hashed = Object.values(bundle).filter((file) =>
          // An asset with no name was given its whole path by a plugin, as a page is.
          file.type === "chunk"
            ? file.fileName !== file.preliminaryFileName
            : hashesAssets && file.names.length > 0,
        );
        const source = JSON.stringify(hashed.map(({ fileName }) => fileName));
        this.emitFile({ type: "asset", fileName: HASHED_FILES, source });
      },
    },
  };
}
