export type CreepKind = "slime" | "runner" | "mite" | "brute" | "king";
export type TowerKind = "archer" | "cannon";

export interface CreepStats {
  readonly health: number;
  /** Distance a tick. Sixteenths add up exactly, so every step is the same and costs nothing to send. */
  readonly speed: number;
  readonly bounty: number;
  /** Lives lost if it reaches the keep. */
  readonly harm: number;
}

export const CREEPS: Readonly<Record<CreepKind, CreepStats>> = {
  slime: { health: 40, speed: 1.25, bounty: 6, harm: 1 },
  runner: { health: 26, speed: 2.25, bounty: 4, harm: 1 },
  mite: { health: 14, speed: 1.5, bounty: 1, harm: 1 },
  brute: { health: 220, speed: 0.9375, bounty: 14, harm: 3 },
  king: { health: 1200, speed: 0.8125, bounty: 100, harm: 10 },
};

export interface TowerLevel {
  /** To build it, or to upgrade to it. */
  readonly price: number;
  readonly damage: number;
  readonly range: number;
  readonly reloadTicks: number;
}

export interface TowerStats {
  /** Shorter than any reload, so a tower has one shot in the air at most. */
  readonly flightTicks: number;
  /** A shot hurts every creep this close to where it lands; at 0, only its target. */
  readonly blastRadius: number;
  readonly levels: readonly TowerLevel[];
}

export const TOWERS: Readonly<Record<TowerKind, TowerStats>> = {
  archer: {
    flightTicks: 9,
    blastRadius: 0,
    levels: [
      { price: 50, damage: 9, range: 125, reloadTicks: 22 },
      { price: 60, damage: 16, range: 135, reloadTicks: 18 },
      { price: 100, damage: 28, range: 150, reloadTicks: 15 },
    ],
  },
  cannon: {
    flightTicks: 30,
    blastRadius: 48,
    levels: [
      { price: 120, damage: 32, range: 145, reloadTicks: 96 },
      { price: 110, damage: 54, range: 155, reloadTicks: 88 },
      { price: 170, damage: 86, range: 170, reloadTicks: 80 },
    ],
  },
};

/** Selling returns 70% of all that was paid. */
export function refundFor(kind: TowerKind, level: number): number {
  const paid = TOWERS[kind].levels.slice(0, level + 1).reduce((sum, { price }) => sum + price, 0);
  return Math.floor((paid * 7) / 10);
}
