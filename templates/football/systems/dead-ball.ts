import { ECSSystem, EntitiesManager, IECSSystem } from "tickwork";
import { Physics2d } from "tickwork/physics2d";
import { Fixture, Footballers, Trail, Transform2d } from "../code-gen/core.ts";
import { DEAD_BALL, Phase } from "../rules/balance.ts";
import { distance, type Point, placeOf } from "../rules/geometry.ts";
import { dropPlace } from "../rules/pitch.ts";
import { Dropped } from "../rules/signals.ts";

/** Drops the ball elsewhere when it is going nowhere. It goes by place and not speed, so jiggling it is no way out. */
@ECSSystem()
export class DeadBallSystem implements IECSSystem {
  constructor(
    private readonly _entities: EntitiesManager,
    private readonly _physics: Physics2d,
    private readonly _fixture: Fixture,
    private readonly _trail: Trail,
    private readonly _footballers: Footballers,
    private readonly _transform: Transform2d,
    private readonly _dropped: Dropped,
  ) {}

  update(tick: number): void {
    const trail = this._trail;
    if (this._fixture.phase !== Phase.playing) trail.count = 0;
    else if (this._fixture.phaseTicks % DEAD_BALL.ticksPerPlace === 0) this._watch(tick);
  }

  private _watch(tick: number): void {
    const trail = this._trail;
    const ball = this._entities.resolve(this._fixture.ball) as number;
    const now = placeOf(this._transform, ball);
    const isDead =
      trail.count === trail.x.length &&
      trail.x.every((x, at) => distance(now, { x, y: trail.y[at] }) <= DEAD_BALL.metres);
    const place = isDead ? this._drop(tick, ball) : now;
    trail.x.copyWithin(1, 0)[0] = place.x;
    trail.y.copyWithin(1, 0)[0] = place.y;
    trail.count = Math.min(trail.count + 1, trail.x.length);
  }

  private _drop(tick: number, ball: number): Point {
    const footballers = this._footballers.entities.map((entity) => placeOf(this._transform, entity));
    const place = dropPlace(placeOf(this._transform, ball), footballers);
    this._physics.teleport(ball, place);
    this._physics.setVelocity(ball, { x: 0, y: 0 });
    this._dropped.emit(tick, place);
    return place;
  }
}
