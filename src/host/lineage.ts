import { type Lineage, MOST_BRANCHES } from "../core/protocol/client-message.ts";

/** The lineage of a room that is made or resumed under this claim. */
export function branchFrom(earlier: Lineage = [], epoch: number, firstTick: number): Lineage {
  return [...earlier, [epoch, firstTick] as const].slice(-MOST_BRANCHES);
}

/** The last tick that a room and a page have in common. Whatever the page has of later ones was undone. */
export function lastSharedTick(own: Lineage, pages: Lineage | undefined): number {
  if (!pages) return Infinity;
  const at = own.findLastIndex(([epoch]) => pages.some(([other]) => other === epoch));
  const pagesNext = at < 0 ? undefined : pages.find(([epoch]) => epoch > own[at][0]);
  return Math.min(own[at + 1]?.[1] ?? Infinity, pagesNext?.[1] ?? Infinity) - 1;
}
