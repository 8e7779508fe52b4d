import { ECSSystem, IECSSystem, MathOps } from "tickwork";
import { Body, Helm, Pickup, Pickups, Seat, Ship, Ships } from "../code-gen/core.ts";
import { Loot } from "../rules/balance.ts";
import { lengthOf } from "../rules/map.ts";

const FIRING_RANGE = 620;
const FAVOURITE_RANGE = 300;
const TURN_PER_TICK = 0.07;
/** A crate is worth this many times the trip to a shard. */
const CRATE_APPEAL = 5;

/** Flies every ship that has no player. Bots are part of the simulation, so they cost no bandwidth under rollback. */
@ECSSystem()
export class BotSystem implements IECSSystem {
  constructor(
    private readonly _seat: Seat,
    private readonly _ships: Ships,
    private readonly _pickups: Pickups,
    private readonly _body: Body,
    private readonly _ship: Ship,
    private readonly _helm: Helm,
    private readonly _pickup: Pickup,
  ) {}

  update(tick: number): void {
    const { seat, health } = this._ship.unsafe;
    for (const bot of this._ships) {
      if (health[bot] === 0 || this._seat.isHuman[seat[bot]]) continue;
      // Each bot's whims come round at its own pace.
      const mood = tick * (1 + seat[bot] / 9) + seat[bot] * 500;
      this._seek(bot, this._bestPickup(bot));
      const rival = this._nearestRival(bot);
      if (rival !== undefined) this._fight(bot, rival, mood);
    }
  }

  private _seek(bot: number, pickup: number | undefined): void {
    if (pickup === undefined) return;
    const { x, y } = this._body.unsafe;
    const distance = lengthOf(x[pickup] - x[bot], y[pickup] - y[bot]) + 1;
    this._helm.unsafe.moveX[bot] = ((x[pickup] - x[bot]) / distance) * 0.7;
    this._helm.unsafe.moveY[bot] = ((y[pickup] - y[bot]) / distance) * 0.7;
  }

  private _fight(bot: number, rival: number, mood: number): void {
    const { x, y, vx, vy } = this._body.unsafe;
    const ship = this._ship.getCursor(bot);
    const helm = this._helm.getCursor(bot);
    const dx = x[rival] - x[bot];
    const dy = y[rival] - y[bot];
    const distance = lengthOf(dx, dy) + 1;
    const leadTicks = distance / 24;
    const wanted = Math.atan2(dy + vy[rival] * leadTicks, dx + vx[rival] * leadTicks);
    ship.aim = MathOps.rotateTowards(ship.aim, wanted + Math.sin(mood / 17) * 0.3, TURN_PER_TICK);
    helm.isFiring = Number(distance < FIRING_RANGE && mood % 150 < 115);

    const approach = MathOps.clamp(distance / FAVOURITE_RANGE - 1, -0.8, 0.35);
    const circling = Math.sin(mood / 70) * 0.5;
    helm.moveX += (dx * approach - dy * circling) / distance;
    helm.moveY += (dy * approach + dx * circling) / distance;
    helm.isDashing = Number(ship.health < 50 && mood % 200 < 2);
  }

  private _nearestRival(bot: number): number | undefined {
    const { x, y } = this._body.unsafe;
    let nearest: number | undefined;
    let least = Infinity;
    for (const rival of this._ships.entities) {
      const distance = lengthOf(x[rival] - x[bot], y[rival] - y[bot]);
      if (rival === bot || this._ship.unsafe.health[rival] === 0 || distance >= least) continue;
      nearest = rival;
      least = distance;
    }
    return nearest;
  }

  private _bestPickup(bot: number): number | undefined {
    const { x, y } = this._body.unsafe;
    const { kind } = this._pickup.unsafe;
    const pickups = this._pickups.entities;
    let best: number | undefined;
    let least = Infinity;
    for (let index = 0; index < pickups.length; index++) {
      const pickup = pickups[index];
      const dx = x[pickup] - x[bot];
      const dy = y[pickup] - y[bot];
      const cost = (dx * dx + dy * dy) * (kind[pickup] === Loot.shard ? CRATE_APPEAL * CRATE_APPEAL : 1);
      if (cost >= least) continue;
      best = pickup;
      least = cost;
    }
    return best;
  }
}
