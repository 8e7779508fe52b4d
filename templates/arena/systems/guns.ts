import { ECSSystem, EntitiesManager, IECSSystem } from "tickwork";
import { Body, Helm, Round, Ship, Ships } from "../code-gen/core.ts";
import { BulletsPrefab } from "../code-gen/prefabs.ts";
import { Phase, SHIP, WEAPONS, Weapon } from "../rules/balance.ts";
import { pointAt } from "../rules/map.ts";

/** Fires a volley from each ship whose trigger is down and whose gun has rested. */
@ECSSystem()
export class GunSystem implements IECSSystem {
  constructor(
    private readonly _entities: EntitiesManager,
    private readonly _round: Round,
    private readonly _ships: Ships,
    private readonly _body: Body,
    private readonly _ship: Ship,
    private readonly _helm: Helm,
  ) {}

  update(tick: number): void {
    if (this._round.phase !== Phase.playing) return;
    for (const entity of this._ships) {
      const ship = this._ship.getCursor(entity);
      if (tick >= ship.weaponEndTick) ship.weapon = Weapon.blaster;
      if (ship.health === 0 || tick < ship.fireTick || !this._helm.unsafe.isFiring[entity]) continue;
      const { seat, weapon, aim } = ship;
      const { shots, fan, restTicks, speed, lifeTicks } = WEAPONS[weapon];
      const { x, y } = this._body.getCursor(entity);
      ship.fireTick = tick + restTicks;
      for (let shot = 0; shot < shots; shot++) {
        const way = pointAt(aim + (shot - (shots - 1) / 2) * fan, 1);
        BulletsPrefab.create(this._entities, {
          Body: {
            x: x + way.x * SHIP.radius,
            y: y + way.y * SHIP.radius,
            vx: way.x * speed,
            vy: way.y * speed,
          },
          Bullet: { seat, weapon, endTick: tick + lifeTicks },
        }).build();
      }
    }
  }
}
