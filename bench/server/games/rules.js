// The rules of each game, which every contender runs.
export const FIELD = 1024;
export const MAX_SPEED = 100;
export const CELLS = 64;
/** A circle of this radius holds a tenth of the field, on average over where its centre may be. */
const SIGHT = 0.195 * FIELD;

/** `inputRate` is for each player. A game with no `tickRate` runs at each server's default rates. */
export const GAMES = {
  table: { rooms: 300, players: 2, inputRate: 1 / 6 },
  action: { rooms: 40, players: 4, inputRate: 30, tickRate: 60, count: 100 },
  crowd: { rooms: 1, players: 64, inputRate: 10, tickRate: 20, count: 2000, sight: SIGHT },
  corner: { rooms: 1, players: 64, inputRate: 10, tickRate: 20, count: 2000, sight: SIGHT, cornered: 600 },
  throng: {
    rooms: 1,
    players: 500,
    inputRate: 10,
    tickRate: 20,
    count: 20_000,
    sight: SIGHT,
    field: FIELD * Math.sqrt(10),
  },
  heavy: { players: 2, inputRate: 10, tickRate: 20, count: 100 },
};

const TURN = 0.02;
export const [COS, SIN] = [Math.cos(TURN), Math.sin(TURN)];

/** The side of the square that an entity keeps to. A game's first `cornered`, the players' among them, have a sixteenth of the field. */
export function sideOf(id, { cornered = 0, field = FIELD }) {
  return id < cornered ? field / 4 : field;
}

export function spawn(random, side = FIELD) {
  const speed = () => (random() * 2 - 1) * MAX_SPEED;
  return { x: random() * side, y: random() * side, vx: speed(), vy: speed(), hp: 100 };
}

export function steer(entity, stick) {
  entity.vx = stick.x * MAX_SPEED;
  entity.vy = stick.y * MAX_SPEED;
}

/** Turns a little, and moves on or bounces. */
export function move(entity, dt, side = FIELD) {
  const { vx, vy } = entity;
  const speedX = vx * COS - vy * SIN;
  const speedY = vx * SIN + vy * COS;
  const x = entity.x + speedX * dt;
  const y = entity.y + speedY * dt;
  const isInsideX = x >= 0 && x <= side;
  const isInsideY = y >= 0 && y <= side;
  entity.vx = isInsideX ? speedX : -speedX;
  entity.vy = isInsideY ? speedY : -speedY;
  if (isInsideX) entity.x = x;
  if (isInsideY) entity.y = y;
}

export function isInSight(entity, x, y, sight) {
  const dx = entity.x - x;
  const dy = entity.y - y;
  return dx * dx + dy * dy <= sight * sight;
}

/** An analog stick that goes round, as a gamepad reports it. */
export function stickAt(step) {
  return { x: Math.fround(Math.cos(step / 20)), y: Math.fround(Math.sin(step / 20)) };
}
