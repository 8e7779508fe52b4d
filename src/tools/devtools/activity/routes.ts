import { type Context, Hono } from "hono";
import { z } from "zod";
import { TickworkError } from "../../../core/errors.ts";
import type { Debugger } from "../../../runtime/debugger.ts";
import type { TimeTravel } from "../time-travel.ts";
import { Activities } from "./activities.ts";
import { ACTIVITY_TABS } from "./api.ts";

const tick = z.coerce.number().int().min(-1);
const QUERIES = {
  view: z.object({ id: z.string(), tab: z.enum(ACTIVITY_TABS).optional(), tick: tick.optional() }),
  rewind: z.object({ tick, seenTick: z.coerce.number(), rewoundTick: z.coerce.number() }),
};

/** Starts to record what each room does beside changing its state, and serves that. */
export function createActivityRoutes(debug: Debugger, _pastOf: (context: Context) => TimeTravel): Hono {
  const activities = new Activities(debug);
  const routes = new Hono();
  routes.get("/", (context) => {
    const { id, tab, tick } = queryOf(context, QUERIES.view);
    return context.json(activities.of(id).view(tab, tick));
  });
  return routes;
}

function queryOf<Query>({ req }: Context, schema: z.ZodType<Query>): Query {
  const { data, error } = schema.safeParse(req.query());
  if (error) throw new TickworkError("bad-request", z.prettifyError(error));
  return data;
}
