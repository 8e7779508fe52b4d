import { AsyncLocalStorage } from "node:async_hooks";
import type { Plugin } from "vite";
import { type DeepLink, findDeepLink, withBase } from "../../adapters/node/deep-links.ts";

/** Answers a visit to a path such as `/game/K7QM` with its page, as `tickwork serve` does. */
export function deepLinksPlugin(): Plugin {
  const answering = new AsyncLocalStorage<DeepLink>();
  return {
    name: "tickwork:deep-links",
    apply: "serve",
    // The result runs after Vite has looked for a file, and before it serves a page.
    configureServer: (vite) => () => {
      if (vite.config.appType !== "mpa") return;
      vite.middlewares.use((request, _, next) => {
        const link = findDeepLink(vite.config.root, request);
        if (!link) return next();
        request.url = `${link.folder}index.html`;
        // Vite looks for the page's scripts from here.
        request.originalUrl = request.url;
        answering.run(link, next);
      });
    },
    transformIndexHtml: {
      order: "post",
      handler(html) {
        const link = answering.getStore();
        return link && withBase(html, link);
      },
    },
  };
}
