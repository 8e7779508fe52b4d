import { existsSync, readFileSync, type Stats } from "node:fs";
import { readFile } from "node:fs/promises";
import type { IncomingMessage, ServerResponse } from "node:http";
import { createRequire } from "node:module";
import { join, resolve } from "node:path";
import type Send from "send";
import { findDeepLink, withBase } from "./deep-links.ts";

/** In a folder of built pages: the list of the files whose names change with their content. */
export const HASHED_FILES = ".vite/hashed-files.json";
export const FOREVER = "public, max-age=31536000, immutable";
/** The one hidden folder that is served. No later part may start with a dot or hide one, as `..` would lead out of it. */
const WELL_KNOWN = /^\/\.well-known(?:\/(?!\.)[\w.-]*)+$/;

/** Answers a request with a file, or else calls `fail` with the status to answer. */
export type FileServer = (
  request: IncomingMessage,
  response: ServerResponse,
  fail: (status: number) => void,
) => void;

/** Serves a folder of pages. Only the files that its build lists as hashed are cached without asking again. */
export function createFileServer(folder: string): FileServer {
  // Loaded here, as is the compressor, since `dev` and a server with no pages start sooner without them.
  const send: typeof Send = createRequire(import.meta.url)("send");
  const root = resolve(folder);
  const manifest = join(root, HASHED_FILES);
  const names: string[] = existsSync(manifest) ? JSON.parse(readFileSync(manifest, "utf8")) : [];
  const hashed = new Set(names.map((name) => join(root, name)));
  return (request, response, fail) => {
    const url = request.url ?? "/";
    const [path] = url.split("?");
    const missing = (): void => {
      const link = findDeepLink(root, request);
      if (!link) return void fail(404);
      const headers = {
        "Content-Type": "text/html; charset=utf-8",
        "Cache-Control": "no-cache",
        Vary: "Accept",
      };
      readFile(link.file, "utf8").then(
        (html) => response.writeHead(200, headers).end(withBase(html, link)),
        () => fail(404),
      );
    };
    send(request, path, { root, dotfiles: WELL_KNOWN.test(path) ? "allow" : "ignore" })
      .on("headers", (_: unknown, file: string, stats: Stats) => {
        response.setHeader("Cache-Control", hashed.has(file) ? FOREVER : "no-cache");
        // A page in a sandboxed frame has no origin, so even its own scripts are another origin's.
        if (hashed.has(file)) response.setHeader("Access-Control-Allow-Origin", "*");
        // Not the time of modification: a reproducible image fixes that, and a new index.html keeps its size.
        response.setHeader("ETag", `W/"${stats.size}-${stats.ctimeMs}"`);
      })
      .on("directory", () => {
        if (path.endsWith("/")) return missing();
        // A page's own addresses are relative, so its folder needs the slash. A proxy may have cut off the rest.
        const location = `./${path.slice(path.lastIndexOf("/") + 1)}/${url.slice(path.length)}`;
        response.writeHead(302, { Location: location, "Cache-Control": "no-cache" }).end();
      })
      .on("error", ({ status = 500 }: { status?: number }) =>
        status === 404 ? missing() : fail(status === 403 ? 404 : status),
      )
      .pipe(response);
  };
}
