import type { RequestListener } from "node:http";
import { getRequestListener } from "@hono/node-server";
import { serveStatic } from "@hono/node-server/serve-static";
import { Hono } from "hono";
import { compress } from "hono/compress";

const CODE_PATH = /\/tickwork\/code\/([\w-]+)\.js$/;
const HASHED_ASSET = /\/assets\/[^/]+-[\w-]{8}\.\w+$/;
const FOREVER = "public, max-age=31536000, immutable";

/** Whether a URL asks for a game's code, in whatever folder. */
export function isCodeUrl(url: string): boolean {
  return CODE_PATH.test(url);
}

/** Serves the code that predicting clients run and, if there is a folder of them, the game's pages. */
export function createRoutes(
  moduleFor: (hash: string) => Promise<string | undefined>,
  pages?: string,
): RequestListener {
  const app = new Hono();
  app.use(compress());
  app.get("*", async (context, next) => {
    const hash = CODE_PATH.exec(context.req.path)?.[1];
    if (hash === undefined) return next();
    const code = await moduleFor(hash);
    if (code === undefined) return context.notFound();
    return context.body(code, 200, {
      "Content-Type": "text/javascript; charset=utf-8",
      "Cache-Control": FOREVER,
      // The page may come from another host than the game server.
      "Access-Control-Allow-Origin": "*",
    });
  });
  if (pages !== undefined) {
    app.get("*", async (context, next) => {
      await next();
      const { pathname, search } = new URL(context.req.url);
      const folder = pathname.slice(pathname.lastIndexOf("/") + 1);
      const isPage = context.res.ok && context.res.headers.get("Content-Type")?.startsWith("text/html");
      if (isPage && folder !== "" && !folder.endsWith(".html")) {
        // A page's own addresses are relative, so its folder needs the slash.
        await context.res.body?.cancel();
        context.res = undefined;
        context.res = new Response(null, { status: 302, headers: { Location: `./${folder}/${search}` } });
      }
      context.header("Cache-Control", context.res.ok && HASHED_ASSET.test(pathname) ? FOREVER : "no-cache");
    });
    app.get("*", serveStatic({ root: pages }));
  }
  app.get("/", (context) =>
    context.text(
      "This Tickwork server has no page. Put an index.html beside the game, or connect() to this address.\n",
    ),
  );
  return getRequestListener(app.fetch, { overrideGlobalObjects: false });
}
