import { ECSSystem, EntitiesManager, IECSSystem } from "tickwork";
import { Body, Bullet, Bullets, Pickups, Seat, Ship, Ships } from "../code-gen/core.ts";
import { PickupsPrefab } from "../code-gen/prefabs.ts";
import { KILL_SCORE, LOOT, Loot, SHIP, WEAPONS } from "../rules/balance.ts";
import { collideWithMap, pointAt } from "../rules/map.ts";
import { isDashing, isShielded } from "../rules/ships.ts";
import { Destroyed, Hit } from "../rules/signals.ts";

const BULLET_RADIUS = 4;
const HIT_RANGE = SHIP.radius + BULLET_RADIUS;
const KNOCKBACK = 0.06;

/** Flies bullets, bounces them off the map, and deals their damage. */
@ECSSystem()
export class BulletSystem implements IECSSystem {
  constructor(
    private readonly _entities: EntitiesManager,
    private readonly _seat: Seat,
    private readonly _ships: Ships,
    private readonly _bullets: Bullets,
    private readonly _pickups: Pickups,
    private readonly _body: Body,
    private readonly _ship: Ship,
    private readonly _bullet: Bullet,
    private readonly _hit: Hit,
    private readonly _destroyed: Destroyed,
  ) {}

  update(tick: number): void {
    const { x, y, vx, vy } = this._body.unsafe;
    for (const bullet of this._bullets) {
      x[bullet] += vx[bullet];
      y[bullet] += vy[bullet];
      collideWithMap(this._body.getCursor(bullet), BULLET_RADIUS, 1);
      const victim = this._victimOf(bullet, tick);
      if (victim !== undefined) this._strike(victim, bullet, tick);
      if (victim !== undefined || tick >= this._bullet.unsafe.endTick[bullet])
        this._entities.removeEntity(bullet);
    }
  }

  private _victimOf(bullet: number, tick: number): number | undefined {
    const { x, y } = this._body.unsafe;
    const { seat, health, dashTick } = this._ship.unsafe;
    const ships = this._ships.entities;
    for (let index = 0; index < ships.length; index++) {
      const ship = ships[index];
      const dx = x[ship] - x[bullet];
      const dy = y[ship] - y[bullet];
      if (dx * dx + dy * dy > HIT_RANGE * HIT_RANGE || seat[ship] === this._bullet.unsafe.seat[bullet])
        continue;
      if (health[ship] > 0 && !isDashing(dashTick[ship], tick)) return ship;
    }
    return undefined;
  }

  private _strike(victim: number, bullet: number, tick: number): void {
    const ship = this._ship.getCursor(victim);
    if (isShielded(ship.spawnTick, tick)) return;
    const { seat: by, weapon } = this._bullet.getCursor(bullet);
    const { vx, vy } = this._body.unsafe;
    vx[victim] += vx[bullet] * KNOCKBACK;
    vy[victim] += vy[bullet] * KNOCKBACK;
    ship.health = Math.max(0, ship.health - WEAPONS[weapon].damage);
    this._hit.emit(tick, { seat: ship.seat, by });
    if (ship.health > 0) return;
    ship.spawnTick = tick + SHIP.respawnTicks;
    this._seat.score[by] += KILL_SCORE;
    this._seat.kills[by]++;
    this._destroyed.emit(tick, { seat: ship.seat, by });
    this._scatterShards(victim);
  }

  private _scatterShards(wreck: number): void {
    const { x, y } = this._body.getCursor(wreck);
    for (let shard = 0; shard < LOOT.shardsInWreck && this._pickups.length < LOOT.maxPickups; shard++) {
      const way = pointAt(shard * 2.4, 3 + shard / 2);
      PickupsPrefab.create(this._entities, {
        Body: { x, y, vx: way.x, vy: way.y },
        Pickup: { kind: Loot.shard },
      }).build();
    }
  }
}
