import { ECSSystem, EntitiesManager, IECSSystem, MathOps } from "tickwork";
import { Physics2d } from "tickwork/physics2d";
import { Fixture, Footballer, Footballers, Seat, Transform2d } from "../code-gen/core.ts";
import { BALL, FOOTBALLER } from "../rules/balance.ts";
import { GOAL, headingOf, PITCH, type Point } from "../rules/pitch.ts";

const TOUCHING = FOOTBALLER.radius + BALL.radius;
const FORESIGHT_SECONDS = 0.15;

/** Of each side, the nearest to the ball goes for it. The last seat keeps goal, and the others wait for a pass. */
@ECSSystem()
export class BotSystem implements IECSSystem {
  constructor(
    private readonly _entities: EntitiesManager,
    private readonly _physics: Physics2d,
    private readonly _fixture: Fixture,
    private readonly _seat: Seat,
    private readonly _footballers: Footballers,
    private readonly _footballer: Footballer,
    private readonly _transform: Transform2d,
  ) {}

  update(tick: number): void {
    const ballEntity = this._entities.resolve(this._fixture.ball) as number;
    const ball = along(this._placeOf(ballEntity), this._physics.velocity(ballEntity), FORESIGHT_SECONDS);
    const bySeat = this._footballers.entities;
    const distances = bySeat.map((entity) => distance(this._placeOf(entity), ball));
    for (const [seat, entity] of bySeat.entries()) {
      if (this._seat.isHuman[seat]) continue;
      const place = this._placeOf(entity);
      const heading = headingOf(seat % 2);
      // Players may be idle, so bots leave the ball only to one who is on it.
      const isBetterPlaced = (other: number): boolean =>
        this._seat.isHuman[other]
          ? distances[other] < Math.min(2, distances[seat])
          : distances[other] < distances[seat];
      const isChasing = !distances.some((_, other) => other % 2 === seat % 2 && isBetterPlaced(other));
      // The aim wanders, so that no two attacks are alike.
      const mark = {
        x: heading * PITCH.halfLength,
        y: 0.7 * GOAL.halfWidth * Math.sin(tick / 47 + seat * 2),
      };
      const shot = direction(ball, mark);
      const approach = direction(place, ball);
      const alignment = approach.x * shot.x + approach.y * shot.y;
      const target = isChasing ? chase(place, ball, shot, alignment) : wait(seat, ball, heading);
      const run = direction(place, target);
      const effort = FOOTBALLER.botEffort * (isChasing ? 1 : Math.min(1, distance(place, target)));
      const isCornered = Math.abs(ball.y) > PITCH.halfWidth - 1.2 || Math.abs(ball.x) > PITCH.halfLength - 1;
      const isKicking = alignment > 0.8 || (isCornered && Math.abs(ball.y) > GOAL.halfWidth + 1);
      this._footballer.set(entity, {
        runX: run.x * effort,
        runY: run.y * effort,
        isKicking: Number(isKicking),
      });
    }
  }

  private _placeOf(entity: number): Point {
    return { x: this._transform.unsafe.positionX[entity], y: this._transform.unsafe.positionY[entity] };
  }
}

/** Through the ball if it is lined up; else to just behind it, going round and not through. */
function chase(place: Point, ball: Point, shot: Point, alignment: number): Point {
  if (alignment > 0.8) return ball;
  const behind = along(ball, shot, -TOUCHING - 0.2);
  if (alignment > 0) return behind;
  const side = Math.sign(shot.x * (place.y - ball.y) - shot.y * (place.x - ball.x)) || 1;
  return along(behind, { x: -shot.y, y: shot.x }, side * 1.6 * TOUCHING);
}

function wait(seat: number, ball: Point, heading: number): Point {
  if (seat >> 1 === 2) {
    const y = MathOps.clamp(ball.y * 0.45, -GOAL.halfWidth, GOAL.halfWidth);
    return { x: -heading * (PITCH.halfLength - 1.6), y };
  }
  const x = MathOps.clamp(ball.x - heading * (seat >> 1 === 0 ? 1.5 : 5), -11, 11);
  return { x, y: ball.y * 0.3 + (seat >> 1 === 0 ? 3 : -3) };
}

function along(from: Point, way: Point, amount: number): Point {
  return { x: from.x + way.x * amount, y: from.y + way.y * amount };
}

function distance(from: Point, to: Point): number {
  return Math.hypot(to.x - from.x, to.y - from.y);
}

function direction(from: Point, to: Point): Point {
  const length = distance(from, to) || 1;
  return { x: (to.x - from.x) / length, y: (to.y - from.y) / length };
}
