export const MAX_PLAYERS = 8;
export const TICK_RATE = 60;
export const GRAVITY = 22;
/** The value of a `Walk` field when the stick is all the way over. */
export const FULL_TILT = 100;

export const WALKER = { radius: 0.45, halfHeight: 0.3, mass: 12, speed: 6.5, grip: 0.2, jumpSpeed: 9 };
export const BALL = { radius: 0.3, density: 14, speed: 17, lift: 5, lifeTicks: 240, restTicks: 20 };
export const SPRING_SPEED = 16;
/** A crate counts as toppled once it is this far from where it started. */
export const TOPPLED_METRES = 0.45;
export const RESTACK_TICKS = 4 * TICK_RATE;
/** A walker this near to where a crate goes is moved away when they are stacked again. */
export const CLEARANCE_METRES = 2;
