import { ECSSystem, type IECSSystem } from "../world/systems/system.ts";
import { Physics } from "./physics.ts";
import { Scene } from "./scene.ts";
import type { Dimension2d, Dimension3d } from "./types.ts";

/** The physics of a world whose schema says `simulationType: physics2d`. Systems inject it. */
export class Physics2d extends Physics<Dimension2d> {}

/** The physics of a world whose schema says `simulationType: physics3d`. Systems inject it. */
export class Physics3d extends Physics<Dimension3d> {}

/**
 * Marks the place in `systems` where Rapier steps. The systems after it see the new transforms and the
 * step's collisions. If it is not listed, Rapier steps after the last system.
 */
export class PhysicsStep implements IECSSystem {
  readonly #scene: Scene;

  static {
    ECSSystem(Scene)(PhysicsStep);
  }

  /** @internal */
  constructor(scene: Scene) {
    this.#scene = scene;
  }

  /**
   * Steps Rapier. The world calls this: list the class in `systems`.
   * @example defineWorld({ runner: SampleRunner, systems: [MotionSystem, PhysicsStep] });
   */
  update(): void {
    this.#scene.step();
  }
}
