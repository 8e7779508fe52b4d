import { ECSSystem, EntitiesManager, IECSSystem } from "tickwork";
import { Body, Bullets, Result, Round, Seat, Ship, Ships } from "../code-gen/core.ts";
import { ShipsPrefab } from "../code-gen/prefabs.ts";
import { PHASE_TICKS, Phase, SEATS, SHIP, Weapon } from "../rules/balance.ts";
import { ARENA_RADIUS, pointAt } from "../rules/map.ts";

/** Moves from countdown to play to podium and round again, and brings ships into the arena. */
@ECSSystem()
export class RoundSystem implements IECSSystem {
  constructor(
    private readonly _entities: EntitiesManager,
    private readonly _round: Round,
    private readonly _result: Result,
    private readonly _seat: Seat,
    private readonly _ships: Ships,
    private readonly _bullets: Bullets,
    private readonly _ship: Ship,
    private readonly _body: Body,
  ) {}

  update(tick: number): void {
    const round = this._round;
    if (tick >= round.endTick) {
      round.phase = round.number === 0 ? Phase.countdown : (round.phase + 1) % PHASE_TICKS.length;
      round.endTick = tick + PHASE_TICKS[round.phase];
      if (round.phase === Phase.countdown) this._startRound(tick);
      if (round.phase === Phase.podium) this._endRound();
    }
    for (const entity of this._ships) {
      const { health, spawnTick } = this._ship.getCursor(entity);
      if (health === 0 && tick >= spawnTick) this._spawn(entity, tick);
    }
  }

  private _startRound(tick: number): void {
    this._round.number++;
    this._seat.score.fill(0);
    this._seat.kills.fill(0);
    for (let seat = this._ships.length; seat < SEATS; seat++) {
      ShipsPrefab.create(this._entities, { Ship: { seat } }).build();
    }
    for (const entity of this._ships) this._ship.set(entity, { health: 0, spawnTick: tick });
  }

  private _endRound(): void {
    this._result.score.set(this._seat.score);
    this._result.kills.set(this._seat.kills);
    this._seat.finishedRound.fill(this._round.number);
    for (const bullet of this._bullets) this._entities.removeEntity(bullet);
  }

  private _spawn(entity: number, tick: number): void {
    const { seat, lives } = this._ship.getCursor(entity);
    // No dice here: under state sync a client could not predict them, and would see itself jump.
    const turn = this._round.phase === Phase.countdown ? 0 : lives * 3;
    const angle = ((seat + turn + 0.5) / SEATS) * 2 * Math.PI;
    this._body.set(entity, { ...pointAt(angle, ARENA_RADIUS - 170), vx: 0, vy: 0 });
    this._ship.set(entity, {
      health: SHIP.health,
      aim: angle + Math.PI,
      weapon: Weapon.blaster,
      lives: lives + 1,
      spawnTick: tick,
    });
  }
}
