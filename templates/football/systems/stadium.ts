import { ECSSystem, EntitiesManager, IECSSystem } from "tickwork";
import { Physics2d } from "tickwork/physics2d";
import { Fixture, Footballer, Goal } from "../code-gen/core.ts";
import { BALL, FOOTBALLER, SEATS } from "../rules/balance.ts";
import { boards, GOAL, headingOf, kickOffPlace, PITCH } from "../rules/pitch.ts";

const BOARD_RADIUS = 0.4;

/** Makes every body, in the first tick. */
@ECSSystem()
export class StadiumSystem implements IECSSystem {
  constructor(
    private readonly _entities: EntitiesManager,
    private readonly _physics: Physics2d,
    private readonly _fixture: Fixture,
  ) {}

  update(): void {
    if (this._fixture.ball !== 0) return;
    for (let seat = 0; seat < SEATS; seat++) this._addFootballer(seat);
    const ball = this._physics.createBody(this._entities.createEntity(), {
      linearDamping: BALL.damping,
      angularDamping: 1.5,
      ccd: true,
      collider: {
        shape: { type: "ball", radius: BALL.radius },
        density: BALL.density,
        restitution: BALL.bounce,
        layer: "ball",
      },
    });
    this._fixture.ball = this._entities.ref(ball);
    for (const side of [0, 1]) this._addGoal(side);
    this._addBoards();
  }

  private _addFootballer(seat: number): void {
    const entity = this._physics.createBody(this._entities.createEntity(), {
      position: kickOffPlace(seat, 0),
      linearDamping: FOOTBALLER.damping,
      lockRotation: true,
      collider: { shape: { type: "ball", radius: FOOTBALLER.radius }, friction: 0.1 },
    });
    this._entities.setComponent(entity, Footballer, { seat });
  }

  /** The sensor starts a ball's width behind the line, so the ball touches it only once all of it is over. */
  private _addGoal(scorer: number): void {
    const halfDepth = GOAL.depth / 2 - BALL.radius;
    const entity = this._physics.createBody(this._entities.createEntity(), {
      type: "fixed",
      position: { x: headingOf(scorer) * (PITCH.halfLength + GOAL.depth - halfDepth), y: 0 },
      collider: {
        shape: { type: "box", halfExtents: { x: halfDepth, y: GOAL.halfWidth } },
        sensor: true,
        collidesWith: ["ball"],
      },
    });
    this._entities.setComponent(entity, Goal, { scorer });
  }

  /** One fixed body, with a capsule just outside each edge. */
  private _addBoards(): void {
    const body = this._physics.createBody(this._entities.createEntity(), { type: "fixed" });
    const corners = boards();
    for (const [at, from] of corners.entries()) {
      const to = corners[(at + 1) % corners.length];
      const [dx, dy] = [to.x - from.x, to.y - from.y];
      const length = Math.hypot(dx, dy);
      const outward = BOARD_RADIUS / length;
      this._physics.createCollider(body, {
        shape: { type: "capsule", radius: BOARD_RADIUS, halfHeight: length / 2 - BOARD_RADIUS },
        offset: { x: from.x + dx / 2 - dy * outward, y: from.y + dy / 2 + dx * outward },
        rotation: Math.atan2(-dx, dy),
        restitution: BALL.bounce,
        friction: 0.1,
      });
    }
  }
}
