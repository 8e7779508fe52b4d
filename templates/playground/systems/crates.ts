import { ECSSystem, EntitiesManager, IECSSystem } from "tickwork";
import { Physics3d } from "tickwork/physics3d";
import { Balls, Crate, Crates, Island, Look, Transform3d, Walkers } from "../code-gen/core.ts";
import { CLEARANCE_METRES, RESTACK_TICKS, TOPPLED_METRES } from "../rules/balance.ts";
import { CRATE_HALF, CRATES, Kind, SEA_FLOOR, spawnPlace, WRECKER_AT_REST } from "../rules/island.ts";

/** Counts the crates that have been toppled, and stacks them again once all have. */
@ECSSystem()
export class CrateSystem implements IECSSystem {
  constructor(
    private readonly _entities: EntitiesManager,
    private readonly _physics: Physics3d,
    private readonly _island: Island,
    private readonly _crates: Crates,
    private readonly _crate: Crate,
    private readonly _walkers: Walkers,
    private readonly _balls: Balls,
    private readonly _look: Look,
    private readonly _transform: Transform3d,
  ) {}

  update(tick: number): void {
    const island = this._island;
    const isDue = island.toppled === CRATES.length && tick >= island.lastFallTick + RESTACK_TICKS;
    if (island.rounds === 0 || isDue) {
      this._clearGround();
      this._restack();
    }
    for (const entity of this._crates) {
      const { positionX: x, positionY: y, positionZ: z } = this._transform.getCursor(entity);
      const crate = this._crate.getCursor(entity);
      const home = CRATES[crate.home];
      if (!crate.isToppled && Math.hypot(x - home.x, y - home.y, z - home.z) > TOPPLED_METRES) {
        crate.isToppled = 1;
        this._countFall(tick);
      }
      if (y < SEA_FLOOR) this._entities.removeEntity(entity);
    }
  }

  private _countFall(tick: number): void {
    const island = this._island;
    if (island.toppled++ === 0) island.firstFallTick = tick;
    island.lastFallTick = tick;
    if (island.toppled === CRATES.length)
      island.bestTicks = Math.min(island.bestTicks || Infinity, tick - island.firstFallTick);
  }

  /** Takes away all that would topple the new stacks before anyone has played. */
  private _clearGround(): void {
    for (const entity of [...this._crates, ...this._balls]) this._entities.removeEntity(entity);
    for (const entity of this._walkers) {
      const { positionX, positionZ } = this._transform.getCursor(entity);
      if (CRATES.some(({ x, z }) => Math.hypot(x - positionX, z - positionZ) < CLEARANCE_METRES))
        this._physics.teleport(entity, spawnPlace(this._look.unsafe.slot[entity]));
    }
    const wrecker = this._entities.resolve(this._island.wrecker) as number;
    this._physics.teleport(wrecker, WRECKER_AT_REST);
    this._physics.setVelocity(wrecker, { x: 0, y: 0, z: 0 });
  }

  private _restack(): void {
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
