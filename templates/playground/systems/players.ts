import { AbstractInputProvider, ECSSystem, EntitiesManager, IECSSystem } from "tickwork";
import { Physics3d } from "tickwork/physics3d";
import {
  Ball,
  Jump,
  Look,
  Player,
  PlayerJoined,
  PlayerLeft,
  Throw,
  Transform3d,
  Walk,
  Walker,
} from "../code-gen/core.ts";
import { BALL, FULL_TILT, WALKER } from "../rules/balance.ts";
import { Kind, spawnPlace } from "../rules/island.ts";

/** Gives each player a walker, and acts on its inputs. */
@ECSSystem()
export class PlayerSystem implements IECSSystem {
  constructor(
    private readonly _inputs: AbstractInputProvider,
    private readonly _entities: EntitiesManager,
    private readonly _physics: Physics3d,
    private readonly _player: Player,
    private readonly _walker: Walker,
    private readonly _transform: Transform3d,
  ) {}

  update(tick: number): void {
    const inputs = this._inputs;
    for (const { data } of inputs.collectTickRPCs(tick, PlayerJoined)) this._spawn(data.slot);
    for (const { data, meta } of inputs.collectTickRPCs(tick, Walk)) {
      const scale = Math.max(FULL_TILT, Math.hypot(data.x, data.z));
      this._withWalker(meta.playerSlot, (entity) =>
        this._walker.set(entity, { wishX: data.x / scale, wishZ: data.z / scale }),
      );
    }
    for (const { meta } of inputs.collectTickRPCs(tick, Jump))
      this._withWalker(meta.playerSlot, (entity) => this._walker.set(entity, { wantsJump: 1 }));
    for (const { meta } of inputs.collectTickRPCs(tick, Throw))
      this._withWalker(meta.playerSlot, (entity) => this._throw(tick, entity, meta.playerSlot));
    // Its body goes with it.
    for (const { data } of inputs.collectTickRPCs(tick, PlayerLeft))
      this._withWalker(data.slot, (entity) => this._entities.removeEntity(entity));
  }

  private _withWalker(slot: number, act: (entity: number) => void): void {
    const entity = this._entities.resolve(this._player.walker[slot]);
    if (entity !== undefined) act(entity);
  }

  private _spawn(slot: number): void {
    const entity = this._physics.createBody(this._entities.createEntity(), {
      type: "kinematic",
      position: spawnPlace(slot),
      collider: { shape: { type: "capsule", radius: WALKER.radius, halfHeight: WALKER.halfHeight } },
    });
    this._entities.setComponent(entity, Walker, { facing: Math.PI });
    this._entities.setComponent(entity, Look, { kind: Kind.walker, slot });
    this._player.walker[slot] = this._entities.ref(entity);
  }

  private _throw(tick: number, thrower: number, slot: number): void {
    const walker = this._walker.getCursor(thrower);
    if (tick < walker.nextThrowTick) return;
    walker.nextThrowTick = tick + BALL.restTicks;
    const { positionX, positionY, positionZ } = this._transform.getCursor(thrower);
    const [x, z] = [Math.sin(walker.facing), Math.cos(walker.facing)];
    const ball = this._physics.createBody(this._entities.createEntity(), {
      position: { x: positionX + x, y: positionY + 0.4, z: positionZ + z },
      velocity: { x: x * BALL.speed, y: BALL.lift, z: z * BALL.speed },
      angularDamping: 1,
      ccd: true,
      collider: { shape: { type: "ball", radius: BALL.radius }, density: BALL.density, restitution: 0.6 },
    });
    this._entities.setComponent(ball, Ball, { endTick: tick + BALL.lifeTicks });
    this._entities.setComponent(ball, Look, { kind: Kind.ball, slot });
  }
}
