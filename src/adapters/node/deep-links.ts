import { existsSync } from "node:fs";
import type { IncomingMessage } from "node:http";
import { join } from "node:path";

/** What is missing in one of these folders is no page's to explain. */
const NOT_PAGES = ["tickwork", "api", "assets"];
/** A dot marks a file, a hidden folder or the way up. */
const NOT_A_ROUTE = /[.\\/\0]/;
const MOST_SEGMENTS = 16;

/** The page that a path such as `/game/K7QM` belongs to. */
export interface DeepLink {
  /** The `index.html` of the nearest folder that has one. */
  readonly file: string;
  /** That folder's path in a URL, with both slashes. */
  readonly folder: string;
  /** The same, from the path that was asked for. It holds behind a proxy that cuts off a prefix. */
  readonly relativeFolder: string;
}

/** For a request that found no file under `root`. Only a browser's visit gets a page; a script gets its 404. */
export function findDeepLink(root: string, { url = "/", headers }: IncomingMessage): DeepLink | undefined {
  if (!headers.accept?.includes("text/html")) return undefined;
  const segments = url.split("?")[0].split("/").slice(1);
  const names = segments.map(decoded);
  if (names.length > MOST_SEGMENTS || names.some((name) => NOT_PAGES.includes(name))) return undefined;
  if (names.some((name) => NOT_A_ROUTE.test(name))) return undefined;
  for (let depth = names.length - 1; depth >= 0; depth--) {
    const file = join(root, ...names.slice(0, depth), "index.html");
    if (!existsSync(file)) continue;
    const folder = `/${[...segments.slice(0, depth), ""].join("/")}`;
    return { file, folder, relativeFolder: "../".repeat(names.length - 1 - depth) || "./" };
  }
  return undefined;
}

/** Has a page's relative addresses, and `connect`, start from its own folder. A `<base>` of its own stays in charge. */
export function withBase(html: string, { relativeFolder }: Pick<DeepLink, "relativeFolder">): string {
  if (/<base\s[^>]*href/i.test(html)) return html;
  const opening = /<head(?:\s[^>]*)?>/i.exec(html) ?? /<!doctype[^>]*>/i.exec(html);
  const at = opening ? opening.index + opening[0].length : 0;
  return `${html.slice(0, at)}<base href="${relativeFolder}" data-tickwork>${html.slice(at)}`;
}

function decoded(segment: string): string {
  try {
    return decodeURIComponent(segment);
  } catch {
    return ".";
  }
}
