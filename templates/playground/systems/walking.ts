import { ECSConfig, ECSSystem, IECSSystem, MathOps } from "tickwork";
import { type CharacterOptions, Physics3d } from "tickwork/physics3d";
import { Look, Transform3d, Walker, Walkers } from "../code-gen/core.ts";
import { GRAVITY, WALKER } from "../rules/balance.ts";
import { SEA_FLOOR, spawnPlace } from "../rules/island.ts";

const CHARACTER: CharacterOptions = { offset: 0.02, stepHeight: 0.4, snapDistance: 0.2, mass: WALKER.mass };
const TURN_PER_TICK = 0.25;

/** Moves walkers with `moveCharacter`, which knows of slopes and steps but not of gravity. */
@ECSSystem()
export class WalkingSystem implements IECSSystem {
  constructor(
    private readonly _config: ECSConfig,
    private readonly _physics: Physics3d,
    private readonly _walkers: Walkers,
    private readonly _walker: Walker,
    private readonly _look: Look,
    private readonly _transform: Transform3d,
  ) {}

  update(): void {
    const seconds = this._config.frameLength;
    for (const entity of this._walkers) {
      const walker = this._walker.getCursor(entity);
      if (this._transform.unsafe.positionY[entity] < SEA_FLOOR) {
        this._physics.teleport(entity, spawnPlace(this._look.unsafe.slot[entity]));
        walker.velocityY = 0;
      }
      const { wishX, wishZ } = walker;
      if (wishX !== 0 || wishZ !== 0)
        walker.facing = MathOps.rotateTowards(walker.facing, Math.atan2(wishX, wishZ), TURN_PER_TICK);
      walker.velocityX = MathOps.lerp(walker.velocityX, wishX * WALKER.speed, WALKER.grip);
      walker.velocityZ = MathOps.lerp(walker.velocityZ, wishZ * WALKER.speed, WALKER.grip);
      walker.velocityY =
        walker.wantsJump && walker.isGrounded ? WALKER.jumpSpeed : walker.velocityY - GRAVITY * seconds;
      walker.wantsJump = 0;

      const { velocityX, velocityY, velocityZ } = walker;
      const step = { x: velocityX * seconds, y: velocityY * seconds, z: velocityZ * seconds };
      const { grounded } = this._physics.moveCharacter(entity, step, CHARACTER);
      walker.isGrounded = Number(grounded && velocityY <= 0);
      if (walker.isGrounded) walker.velocityY = 0;
    }
  }
}
