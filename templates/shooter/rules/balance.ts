// Distances are in the map's pixels, speeds in pixels a second, and times in ticks: 60 to a second.

export const BOTS = 100;
export const COLORS = 8;
export const NAME_LENGTH = 14;
/** How far a player is sent things. The camera never shows more. */
export const SIGHT = 950;

export const RADIUS = 22;
/** A shot that grazes counts. */
export const HIT_RADIUS = 26;
export const SPEED = 270;
export const DASH = { speed: 860, ticks: 10, restTicks: 110 };

export const HEALTH = 100;
export const RECOVERY = { afterTicks: 240, everyTicks: 6 };
export const KILL_HEALS = 30;
export const KIT_HEALS = 50;
/** A newcomer cannot be hurt for this long, unless it fires. */
export const SHIELD_TICKS = 180;
export const RESPAWN_TICKS = 90;
export const RESTOCK_TICKS = 720;

/** A kill scores this much, and a share of the victim's score. The victim keeps half of its own. */
export const KILL_POINTS = 100;
export const BOUNTY_SHARE = 0.2;

export interface Weapon {
  damage: number;
  range: number;
  restTicks: number;
  /** The directions of one shot's rays, in radians from the aim. */
  rays: number[];
  /** Shots in a pickup. The blaster never runs out. */
  ammo: number;
  pierces?: boolean;
}

export const WEAPONS = {
  blaster: { damage: 20, range: 560, restTicks: 14, rays: [0], ammo: 0 },
  rapid: { damage: 12, range: 500, restTicks: 5, rays: [0], ammo: 60 },
  scatter: { damage: 16, range: 340, restTicks: 36, rays: [-0.2, -0.1, 0, 0.1, 0.2], ammo: 10 },
  rail: { damage: 75, range: 760, restTicks: 50, rays: [0], ammo: 7, pierces: true },
} satisfies Record<string, Weapon>;

export type WeaponKind = keyof typeof WEAPONS;
