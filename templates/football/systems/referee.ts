import { ECSSystem, EntitiesManager, IECSSystem } from "tickwork";
import { Physics2d } from "tickwork/physics2d";
import { Fixture, Footballers, Goal } from "../code-gen/core.ts";
import { MATCH_TICKS, PAUSE_TICKS, Phase } from "../rules/balance.ts";
import { kickOffPlace } from "../rules/pitch.ts";
import { Scored } from "../rules/signals.ts";

const ZERO = { x: 0, y: 0 };

/** Keeps the score and the clock. It runs after the step, so it sees this tick's collisions. */
@ECSSystem()
export class RefereeSystem implements IECSSystem {
  constructor(
    private readonly _entities: EntitiesManager,
    private readonly _physics: Physics2d,
    private readonly _fixture: Fixture,
    private readonly _footballers: Footballers,
    private readonly _goal: Goal,
    private readonly _scored: Scored,
  ) {}

  update(tick: number): void {
    const fixture = this._fixture;
    const ball = this._entities.resolve(fixture.ball) as number;
    const { phase } = fixture;
    const ticks = ++fixture.phaseTicks;
    if (phase === Phase.playing) this._watch(tick, ball);
    else if (phase === Phase.kickOff && ticks >= PAUSE_TICKS.kickOff) this._begin(Phase.playing);
    else if (phase === Phase.goal && ticks >= PAUSE_TICKS.goal) this._lineUp(ball);
    else if (phase === Phase.fullTime && ticks >= PAUSE_TICKS.fullTime) {
      fixture.goals.fill(0);
      fixture.playedTicks = 0;
      this._lineUp(ball);
    }
  }

  private _watch(tick: number, ball: number): void {
    const fixture = this._fixture;
    for (const { other, started } of this._physics.collisions(ball)) {
      if (!started || !this._goal.has(other)) continue;
      const side = this._goal.unsafe.scorer[other];
      fixture.goals[side]++;
      fixture.lastScorer = side;
      // The net takes the pace off it.
      this._physics.setVelocity(ball, ZERO);
      this._scored.emit(tick, { side });
      this._begin(Phase.goal);
      return;
    }
    if (++fixture.playedTicks >= MATCH_TICKS) this._begin(Phase.fullTime);
  }

  /** The side that last conceded kicks off. */
  private _lineUp(ball: number): void {
    const kicksOff = 1 - this._fixture.lastScorer;
    for (const [seat, entity] of [...this._footballers.entities, ball].entries()) {
      this._physics.teleport(entity, entity === ball ? ZERO : kickOffPlace(seat, kicksOff));
      this._physics.setVelocity(entity, ZERO);
    }
    this._begin(Phase.kickOff);
  }

  private _begin(phase: number): void {
    this._fixture.phase = phase;
    this._fixture.phaseTicks = 0;
  }
}
