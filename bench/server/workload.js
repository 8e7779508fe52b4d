// The same game for every contender: entities bounce about a field, and each player steers one of them.
export const FIELD = 1024;
export const MAX_SPEED = 100;
export const TICK_RATE = 60;
export const INPUT_RATE = 30;

export function spawn(random) {
  const speed = () => (random() * 2 - 1) * MAX_SPEED;
  return { x: random() * FIELD, y: random() * FIELD, vx: speed(), vy: speed(), hp: 100 };
}

export function steer(entity, stick) {
  entity.vx = stick.x * MAX_SPEED;
  entity.vy = stick.y * MAX_SPEED;
}

export function move(entity) {
  const x = entity.x + entity.vx / TICK_RATE;
  const y = entity.y + entity.vy / TICK_RATE;
  if (x < 0 || x > FIELD) entity.vx = -entity.vx;
  else entity.x = x;
  if (y < 0 || y > FIELD) entity.vy = -entity.vy;
  else entity.y = y;
}

/** An analog stick that goes round, as a gamepad reports it. */
export function stickAt(step) {
  return { x: Math.fround(Math.cos(step / 20)), y: Math.fround(Math.sin(step / 20)) };
}
