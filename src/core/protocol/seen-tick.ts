// Apart from sighting.ts, since every client loads this.

/** A screen's tick travels in this many parts. */
export const PARTS_OF_TICK = 256;
/** What an honest page adds to its link's delay: a frame, and the wait for updates that come late or are lost. */
export const DRAWING_MS = 100;

/** A tick as it travels. */
export function roundSeenTick(tick: number): number {
  return Math.round(Math.max(0, tick) * PARTS_OF_TICK) / PARTS_OF_TICK;
}
