import type { Setup, Update } from "../../core/protocol/server-packet.ts";
import type { LastUpdate } from "../timeline/timeline.ts";

/** What follows `last`, once an update has brought the confirmed state to `tick`. */
export function lastUpdateAfter(
  last: LastUpdate | undefined,
  update: Update,
  tick: number,
  atMs: number,
  { settings: { tickRate, sendRate } }: Setup,
): LastUpdate {
  const sendTicks = Math.ceil(tickRate / sendRate);
  const step = update.kind === "step" ? update : undefined;
  // Any other gap is of updates that were left out, as for a congested link.
  const heldTick = step && (step.isQuiet && step.ticks > sendTicks ? tick - sendTicks : last?.heldTick);
  return { tick, heldTick, quietSinceMs: step?.isQuiet ? atMs : undefined };
}
