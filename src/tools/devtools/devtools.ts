import type { IncomingMessage, RequestListener } from "node:http";
import type { HttpBindings } from "@hono/node-server";
import { type Context, Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import { z } from "zod";
import { createAdminRoutes, roomIn } from "../../adapters/node/admin/admin-routes.ts";
import type { GameServer } from "../../adapters/node/game-server.ts";
import { TickworkError } from "../../core/errors.ts";
import { Debugger } from "../../runtime/debugger.ts";
import { printable } from "../../runtime/logger.ts";
import type { OwnedRoom } from "../../runtime/rooms/owned-room.ts";
import { labelOf } from "../../runtime/rooms/room-key.ts";
import type { RoomDebugger } from "../../runtime/runner/room-debugger.ts";
import type { Runtime } from "../../runtime/runtime.ts";
import { createActivityRoutes } from "./activity/routes.ts";
import type { RoomControls, StateView } from "./api.ts";
import type { IncidentLog } from "./incident-log.ts";
import { LinkShaper } from "./link-shaper.ts";
import { viewState } from "./state-view.ts";
import { TimeTravel } from "./time-travel.ts";

const MAX_BODY_BYTES = 1024 * 1024;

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
    isRerun: z.boolean().optional(),
    shown: z.array(z.tuple([z.string(), z.int().min(0)])).optional(),
    component: z.string().optional(),
    firstEntity: z.int().min(0).optional(),
  }),
  atTick: z.object({ tick: tick.optional() }),
};

export interface DevtoolsOptions {
  readonly incidents: IncidentLog;
  /** The URL path of each game's page, for the games that have one. */
  readonly pages: Readonly<Record<string, string>>;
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
  /** Only that of the room last looked at is kept. */
  #past: TimeTravel | undefined;

  constructor(server: GameServer, { incidents, pages, isOwn }: DevtoolsOptions) {
    const { runtime } = server;
    this.#runtime = runtime;
    this.#debugger = new Debugger(runtime);
    this.#shaper = new LinkShaper(runtime.services.clock);
    server.shapeLink = (link, accept) => this.#shaper.shape(link, accept);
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
      development: { pages, api: this.#createApi(incidents) },
    });
  }

  #createApi(incidents: IncidentLog): Hono {
    const api = new Hono();
    const roomOf = (context: Context): OwnedRoom => roomIn(context, this.#runtime);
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
    api.route("/activity", createActivityRoutes(this.#debugger, pastOf));
    api.get("/controls", (context) => context.json(this.#controlsOf(roomOf(context))));
    const control = <Body>(
      path: string,
      schema: z.ZodType<Body>,
      act: (room: OwnedRoom, body: Body) => void,
    ): void => {
      api.post(path, async (context) => {
        const body = await bodyOf(context, schema);
        const room = roomOf(context);
        act(room, body);
        return context.json(this.#controlsOf(room));
      });
    };
    control("/pause", BODIES.pause, (room, { isPaused }) =>
      isPaused ? this.#hold(room, 0) : this.#debug(room).resume(),
    );
    control("/step", BODIES.step, (room, { ticks }) => this.#hold(room, ticks));
    control("/network", BODIES.network, (room, { player, conditions }) => {
      if (player === undefined) this.#shaper.everyone = conditions;
      for (const { id, link } of this.#debug(room).links) {
        if (player === undefined) this.#shaper.own.delete(link);
        if (player === id) this.#shaper.own.set(link, conditions);
      }
    });
    control("/adopt", z.unknown(), (room) => this.#pastOf(room).adoptRerun());
    api.get("/timeline", async (context) => context.json(await pastOf(context).timeline()));
    api.post("/state", async (context) => {
      const query = await bodyOf(context, BODIES.state);
      if (query.tick !== undefined) return context.json(await pastOf(context).state(query.tick, query));
      const room = this.#debug(roomOf(context));
      return context.json({ tick: room.tick, ...viewState(room.simulation, query) } satisfies StateView);
    });
    for (const task of ["bytes", "rerun"] as const) {
      api.post(`/${task}`, async (context) => {
        const { tick } = await bodyOf(context, BODIES.atTick);
        const past = pastOf(context);
        return context.json(await past[task](tick ?? past.room.tick));
      });
    }
    return api;
  }

  #debug({ id }: OwnedRoom): RoomDebugger {
    return this.#debugger.room(id);
  }

  #controlsOf(room: OwnedRoom): RoomControls {
    const { links, tick, isPaused, loaded } = this.#debug(room);
    const players = links.flatMap(({ id, link }) => {
      const own = this.#shaper.own.get(link);
      return own ? [[id, own] as const] : [];
    });
    return {
      tick,
      isPaused,
      code: loaded.bundle.hash,
      network: { everyone: this.#shaper.everyone, players },
    };
  }

  /** Pauses a room, after `ticks` more. */
  #hold(room: OwnedRoom, ticks: number): void {
    if (!this.#debug(room).isPaused)
      this.#runtime.services.logger.info(printable(`The devtools paused ${labelOf(room.name)}.`));
    this.#debug(room).pause(ticks);
  }

  #pastOf(owned: OwnedRoom): TimeTravel {
    const room = this.#debug(owned);
    if (this.#past?.room === room) return this.#past;
    this.#past?.dispose();
    this.#past = new TimeTravel(owned.id, room, this.#runtime.services);
    return this.#past;
  }
}

async function bodyOf<Body>({ req }: Context, schema: z.ZodType<Body>): Promise<Body> {
  const { data, error } = schema.safeParse(await req.json().catch(() => undefined));
  if (error) throw new TickworkError("bad-request", z.prettifyError(error));
  return data;
}
