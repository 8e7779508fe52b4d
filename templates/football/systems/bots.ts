import { ECSSystem, EntitiesManager, IECSSystem, PRNG } from "tickwork";
import { Physics2d } from "tickwork/physics2d";
import { Fixture, Footballer, Footballers, Seat, Transform2d } from "../code-gen/core.ts";
import { BOT } from "../rules/balance.ts";
import { placeOf } from "../rules/geometry.ts";
import { chooseMove, type Play } from "../rules/tactics.ts";

/** Plays the empty seats, with the same controls that a player has. */
@ECSSystem()
export class BotSystem implements IECSSystem {
  constructor(
    private readonly _entities: EntitiesManager,
    private readonly _physics: Physics2d,
    private readonly _random: PRNG,
    private readonly _fixture: Fixture,
    private readonly _seat: Seat,
    private readonly _footballers: Footballers,
    private readonly _footballer: Footballer,
    private readonly _transform: Transform2d,
  ) {}

  update(tick: number): void {
    const ball = this._entities.resolve(this._fixture.ball) as number;
    const bySeat = this._footballers.entities;
    const play: Play = {
      ball: placeOf(this._transform, ball),
      ballVelocity: this._physics.velocity(ball),
      places: bySeat.map((entity) => placeOf(this._transform, entity)),
      isHuman: this._seat.isHuman,
    };
    for (const [seat, entity] of bySeat.entries()) {
      if (play.isHuman[seat]) continue;
      const footballer = this._footballer.getCursor(entity);
      // The aim wanders, so that no two attacks are alike.
      if (tick % BOT.aimTicks === 0) footballer.aimError = BOT.aimError * (2 * this._random.getFloat() - 1);
      const { run, isKicking } = chooseMove(play, seat, footballer.aimError);
      footballer.runX = run.x * BOT.effort;
      footballer.runY = run.y * BOT.effort;
      if (isKicking) footballer.swingEndTick = tick + 1;
    }
  }
}
