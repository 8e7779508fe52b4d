import { AbstractInputProvider, ECSSystem, IECSSystem } from "tickwork";
import { Footballer, Footballers, Kick, PlayerJoined, PlayerLeft, Run, Seat } from "../code-gen/core.ts";
import { FULL_TILT, KICK } from "../rules/balance.ts";

/** Hands seats between players and bots, and tells each player's footballer what is being asked of it. */
@ECSSystem()
export class PlayerSystem implements IECSSystem {
  constructor(
    private readonly _inputs: AbstractInputProvider,
    private readonly _seat: Seat,
    private readonly _footballers: Footballers,
    private readonly _footballer: Footballer,
  ) {}

  update(tick: number): void {
    // Footballers are made in the order of their seats, and a filter keeps that order.
    const bySeat = this._footballers.entities;
    for (const { data } of this._inputs.collectTickRPCs(tick, PlayerLeft)) this._seat.isHuman[data.slot] = 0;
    for (const { data } of this._inputs.collectTickRPCs(tick, PlayerJoined)) {
      this._seat.isHuman[data.slot] = 1;
      this._footballer.set(bySeat[data.slot], { runX: 0, runY: 0 });
    }
    // The swing outlasts the press, so a tap that comes a moment early still meets the ball.
    const swing = (seat: number): void =>
      this._footballer.set(bySeat[seat], { swingEndTick: tick + KICK.swingTicks });
    for (const { data, meta } of this._inputs.collectTickRPCs(tick, Run)) {
      const scale = Math.max(FULL_TILT, Math.hypot(data.x, data.y));
      this._footballer.set(bySeat[meta.playerSlot], { runX: data.x / scale, runY: data.y / scale });
      if (data.isKicking) swing(meta.playerSlot);
    }
    for (const { meta } of this._inputs.collectTickRPCs(tick, Kick)) swing(meta.playerSlot);
  }
}
