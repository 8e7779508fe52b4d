import { ECSSystem, EntitiesManager, IECSSystem } from "tickwork";
import { Physics2d } from "tickwork/physics2d";
import { Fixture, Footballer, Footballers, Transform2d } from "../code-gen/core.ts";
import { BALL, FOOTBALLER, KICK, Phase } from "../rules/balance.ts";
import { Kicked } from "../rules/signals.ts";

/** Turns what footballers want into forces on them, and impulses on the ball. */
@ECSSystem()
export class RunningSystem implements IECSSystem {
  constructor(
    private readonly _entities: EntitiesManager,
    private readonly _physics: Physics2d,
    private readonly _fixture: Fixture,
    private readonly _footballers: Footballers,
    private readonly _footballer: Footballer,
    private readonly _transform: Transform2d,
    private readonly _kicked: Kicked,
  ) {}

  update(tick: number): void {
    if (this._fixture.phase === Phase.kickOff) return;
    const physics = this._physics;
    const ball = this._entities.resolve(this._fixture.ball) as number;
    const { positionX, positionY } = this._transform.unsafe;
    for (const entity of this._footballers) {
      const footballer = this._footballer.getCursor(entity);
      // At top speed, this force and the damping cancel out.
      const force = physics.mass(entity) * FOOTBALLER.damping * FOOTBALLER.topSpeed;
      physics.applyForce(entity, { x: footballer.runX * force, y: footballer.runY * force });

      if (tick >= footballer.swingEndTick || tick < footballer.nextKickTick) continue;
      const [dx, dy] = [positionX[ball] - positionX[entity], positionY[ball] - positionY[entity]];
      const distance = Math.hypot(dx, dy);
      if (distance === 0 || distance > FOOTBALLER.radius + BALL.radius + KICK.reach) continue;
      const scale = (physics.mass(ball) * KICK.speed) / distance;
      physics.applyImpulse(ball, { x: dx * scale, y: dy * scale });
      footballer.nextKickTick = tick + KICK.restTicks;
      this._kicked.emit(tick, { seat: footballer.seat });
    }
  }
}
