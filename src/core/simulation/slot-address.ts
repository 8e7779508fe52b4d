import type { Emitted } from "./frame.ts";
import type { Simulation } from "./simulation.ts";

const PREFIX = "@slot ";

/** The `to` of an event for whoever holds a slot. A world knows its players' slots, and not their ids. */
export function slotAddress(slot: number): string {
  return PREFIX + slot;
}

/**
 * A tick's events, with those for a slot addressed to the one among `peers` who holds it after that tick,
 * or dropped if none does. So whoever takes the slot later never gets them.
 */
export function addressToPeers(
  emitted: readonly Emitted[],
  simulation: Pick<Simulation, "slotOf">,
  peers: Iterable<string>,
): readonly Emitted[] {
  if (!emitted.some(({ to }) => to?.startsWith(PREFIX))) return emitted;
  const holders = new Map<string, string>();
  for (const peer of peers) {
    const slot = simulation.slotOf(peer);
    if (slot !== undefined) holders.set(slotAddress(slot), peer);
  }
  return emitted.flatMap((event) => {
    if (!event.to?.startsWith(PREFIX)) return [event];
    const to = holders.get(event.to);
    return to === undefined ? [] : [{ json: event.json, to }];
  });
}
