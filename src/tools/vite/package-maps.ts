import type { Plugin } from "vite";

const LARGE_CHARACTERS = 500_000;

/**
 * Serves large packages, such as React DOM and Pixi, without source maps. Vite would put each map inside its
 * module, which triples what the page waits for, and the bundled code is as readable as the package's own.
 */
export function packageMapsPlugin(): Plugin {
  return {
    name: "tickwork:package-maps",
    apply: "serve",
    transform: {
      filter: { id: /\/node_modules\/\.vite\/deps\// },
      handler: (code) => (code.length > LARGE_CHARACTERS ? { code, map: { mappings: "" } } : undefined),
    },
  };
}
