import type { Plugin } from "vite";

/** Runs a module in each page, in development only. */
export function pageScriptPlugin(name: string, moduleId: string, source: string): Plugin {
  return {
    name,
    apply: "serve",
    resolveId: (id) => (id === moduleId ? id : undefined),
    load: (id) => (id === moduleId ? source : undefined),
    transformIndexHtml: {
      order: "pre",
      handler: () => [{ tag: "script", attrs: { type: "module", src: moduleId }, injectTo: "head" }],
    },
  };
}
