import { AbstractInputProvider, ECSSystem, IECSSystem } from "tickwork";
import { Dash, Helm, PlayerJoined, PlayerLeft, Seat, Ship, Ships, Steer } from "../code-gen/core.ts";
import { STEER } from "../rules/balance.ts";

/** Hands seats between players and bots, and puts each player's controls on its ship's helm. */
@ECSSystem()
export class PlayerSystem implements IECSSystem {
  constructor(
    private readonly _inputs: AbstractInputProvider,
    private readonly _seat: Seat,
    private readonly _ships: Ships,
    private readonly _ship: Ship,
    private readonly _helm: Helm,
  ) {}

  update(tick: number): void {
    const inputs = this._inputs;
    // Ships are made in the order of their seats, and a filter keeps that order.
    const ships = this._ships.entities;
    for (const { data } of inputs.collectTickRPCs(tick, PlayerLeft)) this._seat.isHuman[data.slot] = 0;
    for (const { data } of inputs.collectTickRPCs(tick, PlayerJoined)) {
      this._seat.isHuman[data.slot] = 1;
      // The bot may have been in trouble, so the newcomer starts afresh.
      this._ship.set(ships[data.slot], { health: 0, spawnTick: tick });
    }
    for (const ship of ships) this._helm.set(ship, { moveX: 0, moveY: 0, isFiring: 0, isDashing: 0 });
    for (const { data, meta } of inputs.collectTickRPCs(tick, Steer)) {
      const { moveX, moveY, aim, isFiring } = data;
      const ship = ships[meta.playerSlot];
      this._helm.set(ship, { moveX: moveX / STEER.fullTilt, moveY: moveY / STEER.fullTilt, isFiring });
      this._ship.unsafe.aim[ship] = aim / STEER.stepsPerRadian;
    }
    for (const { meta } of inputs.collectTickRPCs(tick, Dash)) {
      this._helm.unsafe.isDashing[ships[meta.playerSlot]] = 1;
    }
  }
}
