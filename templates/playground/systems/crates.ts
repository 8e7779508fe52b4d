import { ECSSystem, EntitiesManager, IECSSystem } from "tickwork";
import { Physics3d } from "tickwork/physics3d";
import { Crate, Crates, Island, Look, Transform3d } from "../code-gen/core.ts";
import { RESTACK_TICKS, TOPPLED_METRES } from "../rules/balance.ts";
import { CRATE_HALF, CRATES, Kind, SEA_FLOOR } from "../rules/island.ts";

/** Counts the crates that have been toppled, and stacks them again once all have. */
@ECSSystem()
export class CrateSystem implements IECSSystem {
  constructor(
    private readonly _entities: EntitiesManager,
    private readonly _physics: Physics3d,
    private readonly _island: Island,
    private readonly _crates: Crates,
    private readonly _crate: Crate,
    private readonly _transform: Transform3d,
  ) {}

  update(tick: number): void {
    const island = this._island;
    if (island.rounds === 0 || (island.toppled === CRATES.length && tick >= island.restackTick))
      this._restack();
    for (const entity of this._crates) {
      const { positionX: x, positionY: y, positionZ: z } = this._transform.getCursor(entity);
      const crate = this._crate.getCursor(entity);
      const home = CRATES[crate.home];
      if (!crate.isToppled && Math.hypot(x - home.x, y - home.y, z - home.z) > TOPPLED_METRES) {
        crate.isToppled = 1;
        island.toppled++;
        island.restackTick = tick + RESTACK_TICKS;
      }
      if (y < SEA_FLOOR) this._entities.removeEntity(entity);
    }
  }

  private _restack(): void {
    for (const entity of this._crates) this._entities.removeEntity(entity);
    const halfExtents = { x: CRATE_HALF, y: CRATE_HALF, z: CRATE_HALF };
    for (const [home, position] of CRATES.entries()) {
      const collider = { shape: { type: "box", halfExtents }, density: 0.5 } as const;
      const entity = this._physics.createBody(this._entities.createEntity(), { position, collider });
      this._entities.setComponent(entity, Crate, { home });
      this._entities.setComponent(entity, Look, { kind: Kind.crate });
    }
    this._island.toppled = 0;
    this._island.rounds++;
  }
}
