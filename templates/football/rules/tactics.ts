/* What a bot does, from where everyone stands. It remembers nothing, so it can take a seat over at any tick. */
import { MathOps } from "tickwork";
import { BALL, FOOTBALLER } from "./balance.ts";
import { along, direction, distance, distanceToPath, dot, type Point } from "./geometry.ts";
import { GOAL, headingOf, PITCH } from "./pitch.ts";

/** The match at one tick. Lists are by seat. */
export interface Play {
  readonly ball: Point;
  readonly ballVelocity: Point;
  readonly places: readonly Point[];
  readonly isHuman: ArrayLike<number>;
}

export interface Move {
  /** At most 1 long. */
  readonly run: Point;
  readonly isKicking: boolean;
}

/** Somewhere to play the ball, by a kick or by running with it. */
interface Option {
  readonly mark: Point;
  readonly worth: number;
  readonly isKick: boolean;
}

const TOUCHING = FOOTBALLER.radius + BALL.radius;
const SHOOTING_RANGE = 12;
/** The cosine of the widest angle at which a bot counts as behind the ball. */
const LINED_UP = 0.95;

/** Of each side, the nearest to the ball goes for it. Of the others, the hindmost keeps goal and one runs for a pass. */
export function chooseMove(play: Play, seat: number, aimError: number): Move {
  const { ball, places, isHuman } = play;
  const heading = headingOf(seat % 2);
  const mates = [(seat + 2) % places.length, (seat + 4) % places.length];
  // Players may be idle, so bots leave the ball only to one who is on it.
  const reachOf = (other: number): number => {
    const metres = distance(places[other], ball);
    return isHuman[other] && metres > 2 ? Infinity : metres;
  };
  const chaser = [seat, ...mates].sort((a, b) => reachOf(a) - reachOf(b) || a - b)[0];
  const ownGoal = { x: -heading * PITCH.halfLength, y: 0 };
  const place = places[seat];
  const standAt = (post: Point): Move => ({
    run: along({ x: 0, y: 0 }, direction(place, post), Math.min(1, distance(place, post))),
    isKicking: heading * direction(place, ball).x > 0.3,
  });
  if (chaser === seat) {
    // Two on a ball by the boards would only jam it, so the later one cuts off the way to goal.
    const isSecond = places.some(
      (_, other) => reachOf(other) < Math.min(2.5, reachOf(seat)) && !isHuman[other],
    );
    if (isSecond && roomAt(ball) < 2.5)
      return standAt(along(ball, direction(ball, { x: ownGoal.x / 2, y: 0 }), 4));
    return chase(play, seat, mates, aimError);
  }

  const third = mates[0] === chaser ? mates[1] : mates[0];
  const isKeeper = isHuman[third] || distance(places[seat], ownGoal) < distance(places[third], ownGoal);
  const post = isKeeper
    ? along(ownGoal, direction(ownGoal, ball), Math.max(1.6, 0.25 * distance(ownGoal, ball)))
    : { x: MathOps.clamp(ball.x + heading * 4, -9, 9), y: ball.y > 0 ? -3 : 3 };
  return standAt({ x: post.x, y: post.y + aimError });
}

function chase(play: Play, seat: number, mates: number[], aimError: number): Move {
  const place = play.places[seat];
  const heading = headingOf(seat % 2);
  const ball = along(play.ball, play.ballVelocity, Math.min(0.35, distance(place, play.ball) / 14));
  const { mark, isKick } = bestOption(play, seat, mates);
  const shot = direction(ball, { x: mark.x, y: mark.y + aimError });
  const contact = direction(place, play.ball);
  const alignment = dot(contact, shot);

  // It goes round the ball and not through it.
  const behind = along(ball, shot, -TOUCHING);
  const side = Math.sign(shot.x * (place.y - ball.y) - shot.y * (place.x - ball.x)) || 1;
  const round = along(behind, { x: -shot.y, y: shot.x }, side * 1.6 * TOUCHING);
  const target = alignment > LINED_UP ? ball : alignment > 0.3 ? behind : round;

  const landing = along(play.ball, contact, SHOOTING_RANGE);
  const isAtGoal = (end: number): boolean =>
    distanceToPath({ x: end * (PITCH.halfLength + 1), y: 0 }, play.ball, landing) < GOAL.halfWidth;
  const isClearing = heading * ball.x < -8 && heading * contact.x > 0.4;
  // There may be no getting behind a ball on the boards, so it is knocked off them.
  const isOnBoards = roomAt(play.ball) < FOOTBALLER.radius && roomAt(target) < FOOTBALLER.radius;
  return {
    run: direction(place, target),
    isKicking:
      isAtGoal(heading) ||
      (!isAtGoal(-heading) && (isClearing || isOnBoards || (isKick && alignment > LINED_UP))),
  };
}

/** A shot, a pass, a run or a ball off the boards: whichever is worth most, is not blocked, and needs least turning. */
function bestOption({ ball, places }: Play, seat: number, mates: number[]): Option {
  const heading = headingOf(seat % 2);
  const goal = { x: heading * PITCH.halfLength, y: 0 };
  const isInRange = distance(ball, goal) < SHOOTING_RANGE;
  const options: Option[] = [
    ...[-1, 1].flatMap((side) => [
      { mark: { ...goal, y: side * 0.6 * GOAL.halfWidth }, worth: isInRange ? 3 : 0.5, isKick: true },
      { mark: { x: ball.x + heading * 7, y: ball.y + side * 6 }, worth: isInRange ? -1 : 0.4, isKick: true },
      { mark: { x: ball.x + side * 6, y: ball.y * 1.2 }, worth: side * heading - 1, isKick: true },
      {
        mark: { x: ball.x, y: ball.y + side * 6 },
        worth: -1 - Math.sign(heading * ball.x * side * ball.y),
        isKick: true,
      },
    ]),
    ...mates.map((mate) => ({
      mark: { ...places[mate], x: places[mate].x + heading * 2 },
      worth: 1 + (distance(ball, goal) - distance(places[mate], goal)) / 5,
      isKick: true,
    })),
    { mark: along(ball, direction(ball, goal), 4), worth: 1.2, isKick: false },
  ];
  const rivals = places.filter((_, other) => other % 2 !== seat % 2);
  const approach = direction(places[seat], ball);
  const scores = options.map(({ mark, worth }) => {
    const way = direction(ball, mark);
    if (roomAt(along(ball, way, -TOUCHING)) < FOOTBALLER.radius / 2) return worth - 100;
    const gap = Math.min(...rivals.map((rival) => distanceToPath(rival, along(ball, way, TOUCHING), mark)));
    return worth + 2 * Math.min(1, gap / (1.3 * TOUCHING)) + dot(approach, way);
  });
  return options[scores.indexOf(Math.max(...scores))];
}

/** How far a place is from the boards. */
function roomAt({ x, y }: Point): number {
  const [toEnd, toSide] = [PITCH.halfLength - Math.abs(x), PITCH.halfWidth - Math.abs(y)];
  const toCorner = (toEnd + toSide - PITCH.cornerCut) * Math.SQRT1_2;
  return Math.min(Math.abs(y) < GOAL.halfWidth ? toEnd + GOAL.depth : toEnd, toSide, toCorner);
}
