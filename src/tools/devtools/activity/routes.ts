import { type Context, Hono } from "hono";
import { z } from "zod";
import { queryOf } from "../request.ts";
import type { TimeTravel } from "../time-travel.ts";
import type { Activities } from "./activities.ts";
import { ACTIVITY_TABS } from "./api.ts";
import { compareRewind } from "./compare-rewind.ts";
import type { TimerHistory } from "./timer-history.ts";

const tick = z.coerce.number().int().min(-1);
const QUERIES = {
  view: z.object({
    id: z.string(),
    tab: z.enum(ACTIVITY_TABS).optional(),
    tick: tick.optional(),
    rerun: z.string().optional(),
  }),
  rewind: z.object({ tick, seenTick: z.coerce.number(), rewoundTick: z.coerce.number() }),
};

/** Serves what each room has done beside changing its state. */
export function createActivityRoutes(activities: Activities, pastOf: (context: Context) => TimeTravel): Hono {
  const routes = new Hono();
  /** Those of the last rerun that was looked at, which take as long to find as it took to run. */
  let branched: { readonly rerun: string; readonly timers: Promise<TimerHistory> } | undefined;
  routes.get("/", async (context) => {
    const { id, tab, tick, rerun } = queryOf(context, QUERIES.view);
    const activity = activities.of(id);
    if (rerun === undefined || tab !== "Timers") return context.json(activity.view(tab, tick));
    if (branched?.rerun !== rerun) {
      const timers = pastOf(context).withSegments(
        Infinity,
        (segments, games) => activity.timers.branch(segments[0].firstTick - 1, segments, games),
        rerun,
      );
      branched = { rerun, timers };
    }
    return context.json(activity.view(tab, tick, await branched.timers));
  });
  routes.get("/rewind", async (context) => {
    const { tick, ...rewind } = queryOf(context, QUERIES.rewind);
    return context.json(
      await pastOf(context).withSegments(tick, (segments, games) =>
        compareRewind(segments, games, tick, rewind),
      ),
    );
  });
  return routes;
}
