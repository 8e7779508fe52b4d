import { ECSSystem, IECSSystem } from "tickwork";
import { Body, Helm, Ship, Ships } from "../code-gen/core.ts";
import { SHIP } from "../rules/balance.ts";
import { collideWithMap, lengthOf, pointAt } from "../rules/map.ts";

/** Turns each helm into motion. */
@ECSSystem()
export class FlightSystem implements IECSSystem {
  constructor(
    private readonly _ships: Ships,
    private readonly _body: Body,
    private readonly _ship: Ship,
    private readonly _helm: Helm,
  ) {}

  update(tick: number): void {
    for (const entity of this._ships) {
      const ship = this._ship.getCursor(entity);
      if (ship.health === 0) continue;
      const body = this._body.getCursor(entity);
      const { moveX, moveY, isDashing } = this._helm.getCursor(entity);
      // A client can send any numbers, so the tilt is capped here.
      const tilt = lengthOf(moveX, moveY);
      const thrust = SHIP.thrust / Math.max(1, tilt);
      body.vx = body.vx * SHIP.glide + moveX * thrust;
      body.vy = body.vy * SHIP.glide + moveY * thrust;
      if (isDashing && tick >= ship.dashTick) {
        const dash = pointAt(tilt > 0 ? Math.atan2(moveY, moveX) : ship.aim, SHIP.dashSpeed);
        body.vx = dash.x;
        body.vy = dash.y;
        ship.dashTick = tick + SHIP.dashRestTicks;
      }
      body.x += body.vx;
      body.y += body.vy;
      collideWithMap(body, SHIP.radius, 0.4);
    }
  }
}
