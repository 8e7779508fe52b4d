// Distances are in world units, speeds in units a tick, and there are 60 ticks a second.

export const SEATS = 8;

export const Phase = { countdown: 0, playing: 1, podium: 2 } as const;
/** By phase. */
export const PHASE_TICKS = [4 * 60, 90 * 60, 7 * 60];

export const SHIP = {
  radius: 20,
  health: 100,
  thrust: 0.5,
  /** The share of its speed that a ship keeps each tick. */
  glide: 0.91,
  dashSpeed: 19,
  /** Bullets pass through a ship for this long after it dashes. */
  dashTicks: 14,
  dashRestTicks: 90,
  respawnTicks: 120,
  shieldTicks: 120,
};

export const Weapon = { blaster: 0, spread: 1, rapid: 2, nova: 3 } as const;
/** By weapon. `fan` is the angle between the shots of one volley. */
export const WEAPONS = [
  { name: "Blaster", shots: 2, fan: 0.05, restTicks: 9, speed: 11, lifeTicks: 70, damage: 3 },
  { name: "Spread", shots: 7, fan: 0.12, restTicks: 15, speed: 10, lifeTicks: 65, damage: 4 },
  { name: "Rapid", shots: 1, fan: 0, restTicks: 3, speed: 15, lifeTicks: 70, damage: 4 },
  { name: "Nova", shots: 40, fan: Math.PI / 20, restTicks: 45, speed: 7, lifeTicks: 75, damage: 9 },
];
export const WEAPON_TICKS = 9 * 60;

/** Those between `shard` and `repair` are the weapons of the same numbers. */
export const Loot = { shard: 0, spread: 1, rapid: 2, nova: 3, repair: 4 } as const;
export const LOOT = {
  shards: 150,
  crates: 7,
  shardsInWreck: 10,
  maxPickups: 400,
  repairHealth: 50,
  magnetRange: 110,
};

export const KILL_SCORE = 20;

/** What `Steer` carries for a stick pushed all the way, and for a radian of aim. */
export const STEER = { fullTilt: 32, stepsPerRadian: 128 };
