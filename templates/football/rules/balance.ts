export const SEATS = 6;
export const TICK_RATE = 60;
/** The value of a `Run` field when the stick is all the way over. */
export const FULL_TILT = 100;

export const Phase = { kickOff: 0, playing: 1, goal: 2, fullTime: 3 } as const;
export const MATCH_TICKS = 120 * TICK_RATE;
export const PAUSE_TICKS = { kickOff: 1.5 * TICK_RATE, goal: 2.5 * TICK_RATE, fullTime: 6 * TICK_RATE };

export const FOOTBALLER = { radius: 0.7, damping: 4, topSpeed: 8 };
/** A bot runs at this share of top speed. Its aim is out by up to `aimError` metres, drawn anew every `aimTicks`. */
export const BOT = { effort: 0.8, aimError: 1, aimTicks: 45 };
export const BALL = { radius: 0.42, density: 0.5, damping: 0.75, bounce: 0.7 };
export const KICK = { reach: 0.35, speed: 20, restTicks: 18, swingTicks: 9 };
/** A ball whose whole trail is within `metres` of it is dead. The trail's 16 places make that 4 s. */
export const DEAD_BALL = { metres: 3, ticksPerPlace: TICK_RATE / 4 };
