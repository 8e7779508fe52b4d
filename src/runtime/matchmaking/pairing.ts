/** A search looks at this many neighbours at most, so that a round's time grows only as fast as the queue. */
const NEIGHBOURS_PER_PLAYER = 16;
const LEAST_NEIGHBOURS = 64;
const STEPS_PER_NEIGHBOUR = 4;

/** A lone player, or a whole party. */
export interface Entrant {
  readonly size: number;
  readonly rating: number;
  readonly waitedMs: number;
}

export interface Rules {
  readonly size: number;
  readonly teams: number;
  readonly window: number;
  readonly widenPerSecond: number;
  readonly maxWindow: number;
  /** A match this small will do for an entrant who has waited `fillAfterMs`. */
  readonly minSize?: number;
  readonly fillAfterMs?: number;
}

/** An entrant in the order of ratings, linked to its nearest unmatched neighbours. */
interface Rung<Item> {
  readonly entrant: Item;
  readonly window: number;
  below?: Rung<Item>;
  above?: Rung<Item>;
  isMatched?: boolean;
}

export function windowOf({ waitedMs }: Entrant, { window, widenPerSecond, maxWindow }: Rules): number {
  return Math.min(maxWindow, window + (widenPerSecond * Math.max(0, waitedMs)) / 1000);
}

/**
 * Makes matches, each a list of teams. Whoever has waited longest chooses first, and takes the nearest ratings;
 * a match's ratings are never further apart than the narrowest window in it. Ties go by the order given.
 */
export function pair<Item extends Entrant>(entrants: readonly Item[], rules: Rules): Item[][][] {
  const byWait = entrants
    .toSorted((a, b) => b.waitedMs - a.waitedMs)
    .map((entrant): Rung<Item> => ({ entrant, window: windowOf(entrant, rules) }));
  const ladder = byWait.toSorted((a, b) => a.entrant.rating - b.entrant.rating);
  for (const [index, rung] of ladder.entries()) {
    rung.below = ladder[index - 1];
    rung.above = ladder[index + 1];
  }
  const reach = Math.max(LEAST_NEIGHBOURS, NEIGHBOURS_PER_PLAYER * rules.size);
  const matches: Item[][][] = [];
  for (const anchor of byWait) {
    const teams = anchor.isMatched ? undefined : fill(anchor, reach, rules);
    if (!teams) continue;
    for (const rung of teams.flat()) {
      rung.isMatched = true;
      if (rung.below) rung.below.above = rung.above;
      if (rung.above) rung.above.below = rung.below;
    }
    matches.push(balance(teams.map((team) => team.map(({ entrant }) => entrant))));
  }
  return matches;
}

/** The anchor, and then those within its window, nearest first. */
function* neighboursOf<Item extends Entrant>(anchor: Rung<Item>, reach: number): Generator<Rung<Item>, void> {
  const gapTo = (rung: Rung<Item> | undefined): number =>
    rung ? Math.abs(rung.entrant.rating - anchor.entrant.rating) : Infinity;
  let { below, above } = anchor;
  yield anchor;
  for (let count = 0; count < reach; count++) {
    const next = gapTo(below) <= gapTo(above) ? below : above;
    if (!next || gapTo(next) > anchor.window) return;
    if (next === below) below = next.below;
    else above = next.above;
    if (gapTo(next) <= next.window) yield next;
  }
}

/**
 * Fills the teams from the anchor's neighbours, going back on a choice that leaves a gap which no party fits.
 * An anchor that has waited long enough settles for the largest match found, and among those the most even.
 */
function fill<Item extends Entrant>(
  anchor: Rung<Item>,
  reach: number,
  rules: Rules,
): Rung<Item>[][] | undefined {
  const teams = Array.from({ length: rules.teams }, (): Rung<Item>[] => []);
  const free = teams.map(() => rules.size / rules.teams);
  const neighbours = neighboursOf(anchor, reach);
  const seen: Rung<Item>[] = [];
  let steps = reach * STEPS_PER_NEIGHBOUR;
  const { minSize = 1, fillAfterMs = Infinity } = rules;
  const mayBeShort = anchor.entrant.waitedMs >= fillAfterMs;
  let best: { readonly wanted: number; readonly spread: number; readonly teams: Rung<Item>[][] } | undefined;

  function consider(wanted: number): void {
    const spread = Math.max(...free) - Math.min(...free);
    if (!best || wanted < best.wanted || (wanted === best.wanted && spread < best.spread))
      best = { wanted, spread, teams: teams.map((team) => [...team]) };
  }

  function extend(from: number, wanted: number, low: number, high: number, narrowest: number): boolean {
    if (wanted === 0) return true;
    if (mayBeShort && rules.size - wanted >= minSize) consider(wanted);
    // The anchor alone may go first.
    for (let index = from; steps-- > 0 && (from > 0 || index === 0); index++) {
      const rung = seen.at(index) ?? neighbours.next().value;
      if (!rung) return false;
      seen[index] = rung;
      const { size, rating } = rung.entrant;
      const [least, most] = [Math.min(low, rating), Math.max(high, rating)];
      const window = Math.min(narrowest, rung.window);
      if (most - least > window) continue;
      const choices = [...free.entries()];
      if (mayBeShort) choices.sort(([, a], [, b]) => b - a);
      for (const [team, places] of choices) {
        if (places < size || free.indexOf(places) < team) continue;
        free[team] -= size;
        teams[team].push(rung);
        if (extend(index + 1, wanted - size, least, most, window)) return true;
        free[team] += size;
        teams[team].pop();
      }
    }
    return false;
  }

  return extend(0, rules.size, Infinity, -Infinity, Infinity) ? teams : best?.teams;
}

/** Swaps entrants of one size between teams, for as long as that brings the teams' ratings closer. */
function balance<Item extends Entrant>(teams: Item[][]): Item[][] {
  const totals = teams.map((team) => team.reduce((sum, { size, rating }) => sum + size * rating, 0));
  const places = teams.flatMap((members, team) => members.map((_, index) => ({ team, index })));
  // Rounding could make two swaps undo each other for ever, so the passes are counted.
  for (let pass = 0, hasSwapped = teams.length > 1; hasSwapped && pass < places.length; pass++) {
    hasSwapped = false;
    for (const a of places) {
      for (const b of places) {
        const [strong, weak] = [teams[a.team][a.index], teams[b.team][b.index]];
        const shift = strong.size * (strong.rating - weak.rating);
        if (strong.size !== weak.size || shift <= 0 || shift >= totals[a.team] - totals[b.team]) continue;
        teams[a.team][a.index] = weak;
        teams[b.team][b.index] = strong;
        totals[a.team] -= shift;
        totals[b.team] += shift;
        hasSwapped = true;
      }
    }
  }
  return teams;
}
