import { readFile } from "node:fs/promises";
import type { IncomingMessage, RequestListener } from "node:http";
import { getRequestListener } from "@hono/node-server";
import { type Context, Hono, type MiddlewareHandler } from "hono";
import { messageOf, TickworkError } from "../../../core/errors.ts";
import { exportLive, replayFileName } from "../../../runtime/maintenance/recordings.ts";
import type { OwnedRoom } from "../../../runtime/rooms/owned-room.ts";
import { checkKey, labelOf } from "../../../runtime/rooms/room-key.ts";
import type { Overview, RoomSummary } from "../../../runtime/runner/measurements.ts";
import type { Runtime } from "../../../runtime/runtime.ts";
import type { RoomName } from "../../../runtime/store.ts";
import { type AdminToken, TOKEN_CHALLENGE } from "./admin-token.ts";

export const DEVTOOLS_PATH = "/tickwork/devtools/";
/** In whatever folder, as the server may be mounted under one. */
const ADMIN_PATH = /^[^?]*?\/tickwork(\/(?:admin\/[^?]*|devtools(?:\/[^?]*)?))(?:\?|$)/;
/** The same folder from src/ as from dist/. */
const PAGE_FOLDER = new URL("../../../../dist/devtools/", import.meta.url);
const PAGE_FILES = { "": "text/html", "page.js": "text/javascript", "page.css": "text/css" };
const MOST_ROOMS = 200;

const HEADERS = {
  "Cache-Control": "no-store",
  "X-Content-Type-Options": "nosniff",
  "Cross-Origin-Resource-Policy": "same-origin",
  "Content-Security-Policy": "default-src 'self'; img-src data:; base-uri 'none'; frame-ancestors 'none'",
};
const STATUS_OF_CODE: Readonly<Record<string, 404 | 500 | 503>> = {
  "no-such-room": 404,
  "unknown-game": 404,
  damaged: 500,
  "store-failed": 503,
};

export interface AdminOptions {
  /** Runs before every route, and answers in its place to refuse. */
  readonly guard: MiddlewareHandler;
  /** Under `dev`: each game's page, further routes for `/devtools/api`, and rooms that have left memory. */
  readonly development?: {
    readonly pages: Readonly<Record<string, string>>;
    readonly api: Hono;
    formerRooms(): readonly RoomSummary[];
  };
}

export function isAdminRequest({ url = "" }: IncomingMessage): boolean {
  return ADMIN_PATH.test(url);
}

export function requireToken(token: AdminToken): MiddlewareHandler {
  return async (context, next) =>
    token.allows(context.req.header("Authorization"))
      ? next()
      : context.text("Send the admin token as a bearer token, or as the password.\n", 401, TOKEN_CHALLENGE);
}

/** The operator's routes: recordings, and the devtools page with its room list and charts. */
export function createAdminRoutes(runtime: Runtime, { guard, development }: AdminOptions): RequestListener {
  const { node, runner, logger } = runtime.services;
  const app = new Hono({ getPath: ({ url }) => ADMIN_PATH.exec(url)?.[1] ?? "/" });
  app.use(async (context, next) => {
    for (const [name, value] of Object.entries(HEADERS)) context.header(name, value);
    await next();
  }, guard);
  app.onError((error, context) => {
    if (error instanceof TickworkError) return context.text(error.message, STATUS_OF_CODE[error.code] ?? 400);
    logger.error(`${context.req.path} failed: ${error.stack}`);
    return context.text(messageOf(error), 500);
  });

  app.get("/admin/recording", async (context) => {
    const { id, key } = context.req.query();
    const room = id !== undefined && key === undefined ? id : { ...roomNameIn(context, runtime), id };
    return context.body(await exportLive(node, room), 200, {
      "Content-Type": "application/octet-stream",
      "Content-Disposition": `attachment; filename="${replayFileName(room)}"`,
    });
  });

  app.get("/devtools", (context) => context.redirect("./devtools/"));
  for (const [name, type] of Object.entries(PAGE_FILES)) {
    app.get(`/devtools/${name}`, async (context) =>
      context.body(await readFile(new URL(name || "index.html", PAGE_FOLDER), "utf8"), 200, {
        "Content-Type": `${type}; charset=utf-8`,
      }),
    );
  }
  app.get("/devtools/api/overview", (context) => {
    const search = context.req.query("search")?.toLowerCase() ?? "";
    const inMemory = runtime.rooms().toSorted((a, b) => b.status.players.length - a.status.players.length);
    const all = [...inMemory.map(summaryOf), ...(development?.formerRooms() ?? [])];
    const found = all.filter(({ game, key }) => `${game} ${key}`.toLowerCase().includes(search));
    const shownId = context.req.query("shown");
    const overview: Overview = {
      rooms: found.slice(0, MOST_ROOMS),
      roomCount: found.length,
      shown: all.find(({ id }) => id === shownId) ?? all.at(0),
      pages: development?.pages,
    };
    return context.json(overview);
  });
  app.get("/devtools/api/measurements", async (context) => {
    const measured = await runner.measure(
      roomIn(context, runtime).id,
      Number(context.req.query("after") ?? -1),
    );
    return context.json(measured ?? { samples: [], peers: [] });
  });
  if (development) app.route("/devtools/api", development.api);
  return getRequestListener(app.fetch, { overrideGlobalObjects: false });
}

/** The room in memory that a request's `game` and `key` name. */
export function roomIn(context: Context, runtime: Runtime): OwnedRoom {
  const name = roomNameIn(context, runtime);
  const room = runtime.game(name.game).rooms.get(name.key);
  if (room) return room;
  throw new TickworkError("no-such-room", `This server does not have ${labelOf(name)} in memory.`);
}

/** With the defaults that `connect` has. */
function roomNameIn({ req }: Context, runtime: Runtime): RoomName {
  const [firstGame] = runtime.games.keys();
  const key = req.query("key") ?? "main";
  checkKey(key);
  return { game: runtime.game(req.query("game") ?? firstGame).name, key };
}

export function summaryOf({ id, name, tick, status }: OwnedRoom): RoomSummary {
  const { kind, sync, tickRate } = status.settings;
  return { id, ...name, kind, sync, tickRate, tick, peers: status.players.length, status: status.state };
}
