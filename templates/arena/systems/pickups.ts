import { ECSSystem, EntitiesManager, IECSSystem, PRNG } from "tickwork";
import { Body, Pickup, Pickups, Round, Seat, Ship, Ships } from "../code-gen/core.ts";
import { PickupsPrefab } from "../code-gen/prefabs.ts";
import { LOOT, Loot, Phase, SHIP, WEAPON_TICKS } from "../rules/balance.ts";
import { ARENA_RADIUS, collideWithMap, lengthOf, pointAt } from "../rules/map.ts";
import { Collected } from "../rules/signals.ts";

const PICKUP_RADIUS = 16;
const MAGNET_PULL = 1.3;
const GLIDE = 0.93;
const CRATES = [Loot.spread, Loot.spread, Loot.rapid, Loot.rapid, Loot.nova, Loot.repair, Loot.repair];

/** Keeps the arena stocked, draws pickups to nearby ships, and hands them over. */
@ECSSystem()
export class PickupSystem implements IECSSystem {
  constructor(
    private readonly _entities: EntitiesManager,
    private readonly _random: PRNG,
    private readonly _round: Round,
    private readonly _seat: Seat,
    private readonly _ships: Ships,
    private readonly _pickups: Pickups,
    private readonly _body: Body,
    private readonly _ship: Ship,
    private readonly _pickup: Pickup,
    private readonly _collected: Collected,
  ) {}

  update(tick: number): void {
    const isPlaying = this._round.phase === Phase.playing;
    let crates = 0;
    for (const pickup of this._pickups) {
      if (this._pickup.unsafe.kind[pickup] !== Loot.shard) crates++;
      this._drift(pickup);
      if (isPlaying) this._attract(pickup, tick);
    }
    if (this._pickups.length < LOOT.shards && tick % (isPlaying ? 3 : 1) === 0) this._place(Loot.shard);
    if (crates < LOOT.crates && tick % (isPlaying ? 75 : 20) === 0) {
      this._place(CRATES[this._random.getRandomInt(0, CRATES.length)]);
    }
  }

  private _drift(pickup: number): void {
    const { x, y, vx, vy } = this._body.unsafe;
    if (vx[pickup] === 0 && vy[pickup] === 0) return;
    // Coming to a full stop means that state sync has nothing more to send.
    const glide = lengthOf(vx[pickup], vy[pickup]) > 0.1 ? GLIDE : 0;
    x[pickup] += vx[pickup];
    y[pickup] += vy[pickup];
    vx[pickup] *= glide;
    vy[pickup] *= glide;
    collideWithMap(this._body.getCursor(pickup), PICKUP_RADIUS, 0.6);
  }

  private _attract(pickup: number, tick: number): void {
    const { x, y, vx, vy } = this._body.unsafe;
    const ships = this._ships.entities;
    for (let index = 0; index < ships.length; index++) {
      const ship = ships[index];
      const dx = x[ship] - x[pickup];
      const dy = y[ship] - y[pickup];
      if (dx * dx + dy * dy > LOOT.magnetRange * LOOT.magnetRange || this._ship.unsafe.health[ship] === 0)
        continue;
      const distance = lengthOf(dx, dy);
      if (distance < SHIP.radius + PICKUP_RADIUS) {
        this._collect(pickup, ship, tick);
        return;
      }
      vx[pickup] += (dx / distance) * MAGNET_PULL;
      vy[pickup] += (dy / distance) * MAGNET_PULL;
    }
  }

  private _collect(pickup: number, collector: number, tick: number): void {
    const ship = this._ship.getCursor(collector);
    const kind = this._pickup.unsafe.kind[pickup];
    this._entities.removeEntity(pickup);
    if (kind === Loot.shard) {
      this._seat.score[ship.seat]++;
      return;
    }
    if (kind === Loot.repair) ship.health = Math.min(SHIP.health, ship.health + LOOT.repairHealth);
    else this._ship.set(collector, { weapon: kind, weaponEndTick: tick + WEAPON_TICKS });
    this._collected.emit(tick, { seat: ship.seat, kind });
  }

  private _place(kind: number): void {
    const place = pointAt(
      this._random.getFloat() * 2 * Math.PI,
      Math.sqrt(this._random.getFloat()) * ARENA_RADIUS,
    );
    const pickup = PickupsPrefab.create(this._entities, { Body: place, Pickup: { kind } }).build();
    collideWithMap(this._body.getCursor(pickup), 2 * PICKUP_RADIUS, 0);
  }
}
