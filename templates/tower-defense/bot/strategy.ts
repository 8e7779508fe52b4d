import { distanceBetween, ROAD, SLOTS } from "../rules/map.ts";
import { type Order, towerAt } from "../rules/orders.ts";
import type { State } from "../rules/state.ts";
import { TOWERS, type TowerKind } from "../rules/units.ts";

export interface Purchase {
  readonly order: Extract<Order, { type: "build" | "upgrade" }>;
  readonly price: number;
}

/** Past its own half of the gold, a bot only spends what would leave its teammate this much. */
const RESERVE_GOLD = 200;

/** Slots by how much road they reach, best first. */
const BEST_SLOTS = SLOTS.map((place, slot) => ({
  slot,
  reach: ROAD.filter((point) => distanceBetween(point, place) <= TOWERS.archer.levels[0].range).length,
}))
  .sort((a, b) => b.reach - a.reach)
  .map(({ slot }) => slot);

/** The share of the team's gold that should be in cannons, by wave. */
const CANNON_SHARE = [0, 0.25, 0.45, 0.6, 0.5];
const TOWERS_BEFORE_UPGRADING = 4;

/** What the bot in `seat` should buy now, if it can do so and leave its teammate a fair share. */
export function choosePurchase(state: State, seat: number): Purchase | undefined {
  const [wanted, other]: TowerKind[] = needsCannons(state) ? ["cannon", "archer"] : ["archer", "cannon"];
  const purchase = nextPurchase(state, wanted) ?? nextPurchase(state, other);
  if (!purchase || purchase.price > state.gold) return undefined;
  const earned = state.scores.reduce((sum, score) => sum + score.spent, state.gold);
  const withinShare = state.scores[seat].spent + purchase.price / 2 < earned / state.scores.length;
  return withinShare || state.gold - purchase.price >= RESERVE_GOLD ? purchase : undefined;
}

function needsCannons(state: State): boolean {
  const worth = { archer: 0, cannon: 0 };
  for (const { kind, level } of state.towers) {
    for (const { price } of TOWERS[kind].levels.slice(0, level + 1)) worth[kind] += price;
  }
  return worth.cannon < (worth.archer + worth.cannon) * CANNON_SHARE[state.wave];
}

function nextPurchase(state: State, kind: TowerKind): Purchase | undefined {
  const { levels } = TOWERS[kind];
  const towers = state.towers.filter((tower) => tower.kind === kind);
  const [weakest] = towers.filter(({ level }) => level < levels.length - 1).sort((a, b) => a.level - b.level);
  const slot = BEST_SLOTS.find((candidate) => !towerAt(state, candidate));
  if (slot !== undefined && (!weakest || towers.length < TOWERS_BEFORE_UPGRADING)) {
    return { order: { type: "build", slot, kind }, price: levels[0].price };
  }
  if (!weakest) return undefined;
  const level = weakest.level + 1;
  return { order: { type: "upgrade", slot: weakest.slot, level }, price: levels[level].price };
}
