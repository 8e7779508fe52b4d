import type { IncomingMessage, RequestListener } from "node:http";
import { unescape as unescapeText } from "node:querystring";
import { getRequestListener, type HttpBindings } from "@hono/node-server";
import { Hono } from "hono";
import { cors } from "hono/cors";
import { Refusal, type RefusalCode } from "../../core/protocol/refusal.ts";
import type { Arrival } from "../../runtime/admission/identify.ts";
import type { NetworkAcceptor } from "../../runtime/admission/network-acceptor.ts";
import { badSearch } from "../../runtime/matchmaking/search.ts";

const STATUSES: Partial<Record<RefusalCode, 401 | 404 | 503>> = {
  unauthenticated: 401,
  "unknown-game": 404,
  unavailable: 503,
};

/** Whether a URL asks for a listing, in whatever folder. */
export function isListingUrl(url: string): boolean {
  return url.split("?")[0].endsWith("/tickwork/rooms");
}

/** Answers `GET …/tickwork/rooms?game=…&where=…&open=…&limit=…`, where all but `game` are JSON. */
export function createListingRoute(
  acceptor: NetworkAcceptor,
  arrivalOf: (request: IncomingMessage) => Arrival,
): RequestListener {
  const app = new Hono<{ Bindings: HttpBindings }>();
  // The page may come from another host. With `*`, a browser lets no other site read an answer got with cookies.
  app.use(cors({ allowMethods: ["GET"], allowHeaders: ["Authorization"], maxAge: 7200 }));
  app.get("*", async (context) => {
    const { game, where, open, limit } = context.req.query();
    const bearer = /^Bearer (.*)$/i.exec(context.req.header("Authorization") ?? "")?.[1];
    const token = bearer && unescapeText(bearer);
    const query = {
      where: parsed("where", where),
      open: parsed("open", open),
      limit: parsed("limit", limit),
    };
    const rooms = await acceptor.list({ game, token }, query, arrivalOf(context.env.incoming));
    return context.json({ rooms }, 200, { "Cache-Control": "no-store" });
  });
  app.onError((error, context) => {
    if (!(error instanceof Refusal)) throw error;
    return context.json({ error: { code: error.code, message: error.message } }, STATUSES[error.code] ?? 400);
  });
  return getRequestListener(app.fetch, { overrideGlobalObjects: false });
}

function parsed(name: string, json: string | undefined): unknown {
  try {
    return json === undefined ? undefined : JSON.parse(json);
  } catch {
    throw badSearch(`query.${name}: Expected JSON.`);
  }
}
