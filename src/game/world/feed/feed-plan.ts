import type { Members } from "../../../core/simulation/settings.ts";
import type { StateFeed } from "../../../core/simulation/simulation.ts";
import type { Layout } from "../memory/layout.ts";
import type { CoreClasses, WorldState } from "../state/world-state.ts";
import { FeedContext } from "./feed-context.ts";
import { HidingFeed } from "./hiding-feed.ts";
import { Relevancy } from "./relevancy/relevancy.ts";
import { readRelevancyRules } from "./relevancy/relevancy-rules.ts";
import { WorldFeed } from "./world-feed.ts";
import { readWorldPrecision } from "./world-precision.ts";

/** Starts the feed of one of a game's worlds. */
export type FeedOpener = (state: WorldState<unknown>) => StateFeed;

/** The members that keep state from players. `visibility` stands for the schema's. */
export const HIDING_MEMBERS: readonly string[] = ["interest", "visible", "visibility"];

/** Checks the members that say what clients are sent, and gives the feed that they call for. */
export function planFeed(members: Members, layout: Layout, classes: CoreClasses): FeedOpener {
  const rules = readRelevancyRules(members, layout);
  const isPartial = HIDING_MEMBERS.some((name) => members[name] !== undefined);
  const context = new FeedContext(layout, {
    isPartial,
    hasInterest: rules.interest && true,
    steps: readWorldPrecision(members, layout),
  });
  return (state) =>
    isPartial
      ? new HidingFeed(state, context, new Relevancy(state, rules, classes))
      : new WorldFeed(state, context);
}
