import { ECSSystem, EntitiesManager, IECSSystem } from "tickwork";
import { Physics3d } from "tickwork/physics3d";
import { Ball, Balls, Island, Walker } from "../code-gen/core.ts";
import { SPRING_SPEED } from "../rules/balance.ts";

/** Works the spring, and clears away old balls. */
@ECSSystem()
export class ToySystem implements IECSSystem {
  constructor(
    private readonly _entities: EntitiesManager,
    private readonly _physics: Physics3d,
    private readonly _island: Island,
    private readonly _walker: Walker,
    private readonly _balls: Balls,
    private readonly _ball: Ball,
  ) {}

  update(tick: number): void {
    for (const entity of this._physics.overlapping(this._entities.resolve(this._island.spring) as number)) {
      if (this._walker.has(entity)) this._walker.set(entity, { velocityY: SPRING_SPEED });
      else this._physics.setVelocity(entity, { ...this._physics.velocity(entity), y: SPRING_SPEED });
    }
    for (const ball of this._balls)
      if (tick >= this._ball.unsafe.endTick[ball]) this._entities.removeEntity(ball);
  }
}
