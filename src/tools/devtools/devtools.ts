import type { IncomingMessage, RequestListener } from "node:http";
import type { HttpBindings } from "@hono/node-server";
import { type Context, Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import { z } from "zod";
import { createAdminRoutes, roomIn } from "../../adapters/node/admin/admin-routes.ts";
import type { GameServer } from "../../adapters/node/game-server.ts";
import { Debugger } from "../../runtime/debugger.ts";
import { printable } from "../../runtime/logger.ts";
import { labelOf } from "../../runtime/rooms/room-key.ts";
import type { Runtime } from "../../runtime/runtime.ts";
import { Activities } from "./activity/activities.ts";
import { createActivityRoutes } from "./activity/routes.ts";
import type { FramePlayer, RoomControls } from "./api.ts";
import type { IncidentLog } from "./incident-log.ts";
import { KnownRooms } from "./known-rooms.ts";
import { LinkSecrets } from "./link-secrets.ts";
import { LinkShaper } from "./link-shaper.ts";
import { bodyOf } from "./request.ts";
import { TimeTravel } from "./time-travel.ts";

const MAX_BODY_BYTES = 1024 * 1024;
/** For several pages, each on a room of its own. */
const MOST_PASTS = 4;

const tick = z.int().min(-1);
const BODIES = {
  pause: z.object({ isPaused: z.boolean() }),
  step: z.object({ ticks: z.int().min(1).max(600) }),
  network: z.object({
    player: z.string().optional(),
    conditions: z.object({
      latencyMs: z.number().min(0).max(500),
      jitterMs: z.number().min(0).max(200),
      loss: z.number().min(0).max(0.25),
    }),
  }),
  state: z.object({
    tick: tick.optional(),
    rerun: z.string().optional(),
    shown: z.array(z.tuple([z.string(), z.int().min(0)])).optional(),
    component: z.string().optional(),
    firstEntity: z.int().min(0).optional(),
  }),
  atTick: z.object({ tick: tick.optional(), rerun: z.string().optional() }),
  apply: z.object({ rerun: z.string() }),
  players: z.object({ secrets: z.array(z.tuple([z.string(), z.string()])) }),
};

export interface DevtoolsOptions {
  readonly incidents: IncidentLog;
  /** The URL path of each game's page, for the games that have one. */
  readonly pages: Readonly<Record<string, string>>;
  /** Why a game's latest edit is not running. */
  rejectionOf(game: string): string | undefined;
  /** Whether a request comes from one of the dev server's own pages, or from no page. */
  isOwn(request: IncomingMessage): boolean;
}

/** The dev server's side of the devtools: all that may read a room's state, or change how it runs. */
export class Devtools {
  /** For the requests that `isAdminRequest` picks out. */
  readonly routes: RequestListener;
  readonly #runtime: Runtime;
  readonly #shaper: LinkShaper;
  readonly #debugger: Debugger;
  readonly #secrets = new LinkSecrets();
  readonly #rooms: KnownRooms;
  readonly #rejectionOf: DevtoolsOptions["rejectionOf"];
  /** By room id, the one last looked at last. */
  readonly #pasts = new Map<string, TimeTravel>();
  #applyCount = 0;

  constructor(server: GameServer, { incidents, pages, rejectionOf, isOwn }: DevtoolsOptions) {
    const { runtime } = server;
    this.#runtime = runtime;
    this.#debugger = new Debugger(runtime);
    this.#shaper = new LinkShaper(runtime.services.clock);
    this.#rooms = new KnownRooms(runtime, this.#debugger);
    this.#rejectionOf = rejectionOf;
    server.shapeLink = (link, accept) =>
      this.#shaper.shape(link, (shaped) => this.#secrets.listen(shaped, accept(shaped)));
    for (const rooms of runtime.games.values()) {
      rooms.onIncident = (key, { kind, ...incident }) =>
        incidents.add({
          ...incident,
          kind: kind === "error" || kind === "expelled" ? "fault" : kind,
          key,
          game: rooms.name,
          roomId: rooms.rooms.get(key)?.id,
        });
    }
    this.routes = createAdminRoutes(runtime, {
      guard: async (context, next) =>
        isOwn((context.env as HttpBindings).incoming)
          ? next()
          : context.text("The devtools answer only the dev server's own pages.\n", 403),
      development: { pages, api: this.#createApi(incidents), formerRooms: () => this.#rooms.former },
    });
  }

  #createApi(incidents: IncidentLog): Hono {
    const api = new Hono();
    const activities = new Activities(this.#debugger, this.#rooms);
    const roomOf = (context: Context): string => context.req.query("id") ?? roomIn(context, this.#runtime).id;
    const pastOf = (context: Context): TimeTravel => this.#pastOf(roomOf(context));
    api.post(
      "*",
      bodyLimit({ maxSize: MAX_BODY_BYTES, onError: (context) => context.text("Too large.", 413) }),
    );
    api.get("/diary", (context) => context.json(incidents.read(Number(context.req.query("revision")))));
    api.post("/diary/clear", (context) => {
      incidents.clear();
      return context.json(null);
    });
    api.route("/activity", createActivityRoutes(activities, pastOf));
    api.get("/controls", (context) => context.json(this.#controlsOf(roomOf(context))));
    const control = <Body>(
      path: string,
      schema: z.ZodType<Body>,
      act: (room: string, body: Body) => void,
    ): void => {
      api.post(path, async (context) => {
        const body = await bodyOf(context, schema);
        const room = roomOf(context);
        act(room, body);
        return context.json(this.#controlsOf(room));
      });
    };
    control("/pause", BODIES.pause, (room, { isPaused }) =>
      isPaused ? this.#hold(room, 0) : this.#rooms.find(room).live?.resume(),
    );
    control("/step", BODIES.step, (room, { ticks }) => this.#hold(room, ticks));
    control("/network", BODIES.network, (room, { player, conditions }) => {
      if (player === undefined) this.#shaper.everyone = conditions;
      for (const { id, link } of this.#rooms.find(room).live?.links ?? []) {
        if (player === undefined) this.#shaper.own.delete(link);
        if (player === id) this.#shaper.own.set(link, conditions);
      }
    });
    api.post("/players", async (context) =>
      context.json(this.#findPlayers((await bodyOf(context, BODIES.players)).secrets)),
    );
    api.get("/timeline", async (context) => context.json(await pastOf(context).timeline()));
    api.post("/state", async (context) => {
      const query = await bodyOf(context, BODIES.state);
      return context.json(await pastOf(context).state(query));
    });
    api.post("/bytes", async (context) => {
      const { tick, rerun } = await bodyOf(context, BODIES.atTick);
      return context.json(await pastOf(context).bytes(tick, rerun));
    });
    api.post("/rerun", async (context) => {
      const { tick } = await bodyOf(context, BODIES.atTick);
      return context.json(await pastOf(context).rerun(tick));
    });
    api.post("/apply", async (context) => {
      const { rerun } = await bodyOf(context, BODIES.apply);
      const room = roomOf(context);
      const past = this.#pastOf(room);
      const { startTick } = await past.apply(rerun);
      incidents.undo(room, startTick);
      const activity = activities.of(room);
      activity.timers = await past.withSegments(Infinity, (...log) =>
        activity.timers.branch(startTick, ...log),
      );
      this.#applyCount++;
      return context.json(null);
    });
    return api;
  }

  #controlsOf(roomId: string): RoomControls {
    const { name, tick, loaded, live } = this.#rooms.find(roomId);
    const players = (live?.links ?? []).flatMap(({ id, link }) => {
      const own = this.#shaper.own.get(link);
      return own ? [[id, own] as const] : [];
    });
    return {
      tick,
      isPaused: live?.isPaused ?? true,
      code: loaded.bundle.hash,
      rejection: this.#rejectionOf(name.game),
      applyCount: this.#applyCount,
      network: { everyone: this.#shaper.everyone, players },
    };
  }

  #findPlayers(secrets: readonly (readonly [secret: string, name: string])[]): FramePlayer[] {
    const linked = this.#runtime
      .rooms()
      .flatMap(({ id: roomId }) => this.#debugger.room(roomId).links.map((peer) => ({ ...peer, roomId })));
    return secrets.flatMap(([secret, name]) =>
      linked.flatMap(({ id, link, roomId }) =>
        this.#secrets.get(link) === secret ? { name, id, roomId } : [],
      ),
    );
  }

  /** Pauses a room, after `ticks` more. */
  #hold(roomId: string, ticks: number): void {
    const { name, live } = this.#rooms.find(roomId);
    if (live && !live.isPaused)
      this.#runtime.services.logger.info(printable(`The devtools paused ${labelOf(name)}.`));
    live?.pause(ticks);
  }

  #pastOf(roomId: string): TimeTravel {
    const past = this.#pasts.get(roomId) ?? new TimeTravel(roomId, this.#rooms, this.#runtime.services);
    this.#pasts.delete(roomId);
    this.#pasts.set(roomId, past);
    if (this.#pasts.size > MOST_PASTS) {
      const [[oldestId, oldest]] = this.#pasts;
      this.#pasts.delete(oldestId);
      oldest.dispose();
    }
    return past;
  }
}
