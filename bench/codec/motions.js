import { seededRandom } from "../measure.js";

const FIELD = 1024;
const MAX_SPEED = 100;
const DT = 1 / 60;
const TURN_COS = Math.cos(0.02);
const TURN_SIN = Math.sin(0.02);
const MAX_PUSH = 5;
const CHURN_SHARE = 0.02;

/** Every `stride`th entity moves; the others have no speed. */
export function createWorkload({ motion, count, stride }) {
  const random = seededRandom(count);
  // Two draws, so that the numbers have as many random bits as those of `ctx.random()`.
  const draw = () => random() + random() / 2 ** 32;
  const speed = (index) => (index % stride === 0 ? (draw() * 2 - 1) * MAX_SPEED : 0);
  const spawn = (index) => ({
    x: draw() * FIELD,
    y: draw() * FIELD,
    vx: speed(index),
    vy: speed(index),
    hp: 100,
  });
  return {
    first: Array.from({ length: count }, (_, index) => spawn(index)),
    /** One tick. `replace(index, fields)` puts a new entity in the list. */
    move(entities, replace) {
      for (let left = motion === "churn" ? count * CHURN_SHARE : 0; left > 0; left--) {
        const index = Math.floor(random() * count);
        replace(index, spawn(index));
      }
      for (let index = 0; index < count; index += stride) {
        const entity = entities[index];
        if (motion === "steer") {
          const { vx, vy } = entity;
          entity.vx = vx * TURN_COS - vy * TURN_SIN;
          entity.vy = vx * TURN_SIN + vy * TURN_COS;
        } else if (motion === "jitter") {
          entity.vx = clampSpeed(entity.vx + (random() * 2 - 1) * MAX_PUSH);
          entity.vy = clampSpeed(entity.vy + (random() * 2 - 1) * MAX_PUSH);
        }
        const x = entity.x + entity.vx * DT;
        const y = entity.y + entity.vy * DT;
        if (x < 0 || x > FIELD) entity.vx = -entity.vx;
        else entity.x = x;
        if (y < 0 || y > FIELD) entity.vy = -entity.vy;
        else entity.y = y;
      }
    },
  };
}

function clampSpeed(speed) {
  return Math.max(-MAX_SPEED, Math.min(MAX_SPEED, speed));
}

/** What a renderer does after each update. */
export function readAll(entities) {
  let sum = 0;
  entities.forEach((entity) => {
    sum += entity.x + entity.y;
  });
  return sum;
}
