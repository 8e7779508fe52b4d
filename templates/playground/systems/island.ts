import { ECSSystem, EntitiesManager, IECSSystem } from "tickwork";
import { type BodyOptions, Physics3d } from "tickwork/physics3d";
import { Island, Look } from "../code-gen/core.ts";
import { BLOCKS, Kind, SEESAW, SPRING, TREES, WRECKER, WRECKER_AT_REST } from "../rules/island.ts";

/** Builds the ground and its toys, in the first tick. */
@ECSSystem()
export class IslandSystem implements IECSSystem {
  constructor(
    private readonly _entities: EntitiesManager,
    private readonly _physics: Physics3d,
    private readonly _island: Island,
  ) {}

  update(): void {
    if (this._island.isBuilt) return;
    this._island.isBuilt = 1;
    const physics = this._physics;
    // One fixed body at the origin holds all that never moves.
    const ground = this._add({ type: "fixed" });
    physics.createCollider(ground, { shape: { type: "mesh", name: "ground" }, friction: 0.8 });
    for (const { x, z, half } of BLOCKS)
      physics.createCollider(ground, {
        shape: { type: "box", halfExtents: half },
        offset: { x, y: half.y, z },
      });
    for (const { x, z } of TREES)
      physics.createCollider(ground, {
        shape: { type: "capsule", radius: 0.4, halfHeight: 1.5 },
        offset: { x, y: 1.5, z },
      });
    const spring = physics.createCollider(ground, {
      shape: { type: "cylinder", radius: SPRING.radius - 0.3, halfHeight: 0.15 },
      offset: { x: SPRING.x, y: 0.15, z: SPRING.z },
      sensor: true,
    });
    this._island.spring = this._entities.ref(spring);

    const plank = this._add({
      position: SEESAW.pivot,
      angularDamping: 0.5,
      collider: { shape: { type: "box", halfExtents: SEESAW.half }, density: 3 },
    });
    this._entities.setComponent(plank, Look, { kind: Kind.plank });
    const axis = { x: 0, y: 0, z: 1 };
    physics.createJoint(ground, plank, {
      type: "revolute",
      axis,
      anchorA: SEESAW.pivot,
      limits: [-0.19, 0.19],
    });

    const wrecker = this._add({
      position: WRECKER_AT_REST,
      linearDamping: 0.15,
      angularDamping: 1,
      collider: { shape: { type: "ball", radius: WRECKER.radius }, density: 2.5 },
    });
    this._entities.setComponent(wrecker, Look, { kind: Kind.wrecker });
    this._island.wrecker = this._entities.ref(wrecker);
    physics.createJoint(ground, wrecker, {
      type: "rope",
      length: WRECKER.rope,
      anchorA: WRECKER.hook,
      collide: true,
    });
  }

  private _add(options: BodyOptions): number {
    return this._physics.createBody(this._entities.createEntity(), options);
  }
}
