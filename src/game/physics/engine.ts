import { TickworkError } from "../../core/errors.ts";
import type { ECSConfig } from "../world/schema/config.ts";
import type { SimulationType } from "../world/schema/schema.ts";
import type { AttachPhysics, PhysicsEngine, PhysicsOptions } from "../world/state/physics-port.ts";
import { Physics2d, Physics3d, PhysicsStep } from "./injected.ts";
import { installCommand, RAPIER_PACKAGES, type RapierModule } from "./packages.ts";
import type { Rapier } from "./rapier.ts";
import { RapierRuntime, WorldSlot } from "./runtime.ts";
import { Scene } from "./scene.ts";
import { PhysicsSettings } from "./settings.ts";
import { Space } from "./space.ts";
import { WasmInstance } from "./wasm-instance.ts";

/** A Rapier module has one instance, so its runtime is kept on it, where every copy of this package finds it. */
const RUNTIME = Symbol.for("tickwork.runtime");

/** Rapier, for the worlds of one simulation type. */
export class RapierEngine implements PhysicsEngine {
  readonly exports: object;
  readonly #Service: typeof Physics2d | typeof Physics3d;

  constructor(
    readonly type: SimulationType,
    readonly runtime: RapierRuntime,
  ) {
    this.#Service = type === "physics2d" ? Physics2d : Physics3d;
    this.exports = type === "physics2d" ? { Physics2d, PhysicsStep } : { Physics3d, PhysicsStep };
  }

  configure(options: PhysicsOptions | undefined, config: ECSConfig, revision: number): AttachPhysics {
    const settings = new PhysicsSettings(new Space(this.type), config.frameLength, revision, options);
    return (state, isPredicted) => {
      const scene = new Scene(this.runtime, settings, state, isPredicted);
      scene.services.set(Scene, scene).set(this.#Service, new this.#Service(scene));
      return scene;
    };
  }
}

/**
 * Initialises a Rapier module, once however often it is asked. `"private"` says that nothing else in the
 * process uses this copy of the module, so that its instance may be replaced after a fault.
 */
export async function startEngine(
  type: SimulationType,
  module: RapierModule,
  access: "private" | "shared",
): Promise<RapierEngine> {
  const rapier = module as Rapier;
  const holder = rapier.World as { [RUNTIME]?: Promise<RapierRuntime> };
  holder[RUNTIME] ??= (access === "private" ? WasmInstance.capture(rapier) : rapier.init()).then((instance) =>
    warmedUp(new RapierRuntime(rapier, instance ?? undefined)),
  );
  const runtime = await holder[RUNTIME];
  const { name, version } = RAPIER_PACKAGES[type];
  if (rapier.version() === version) return new RapierEngine(type, runtime);
  throw new TickworkError(
    "missing-package",
    `\`${type}\` needs ${name} ${version}, not ${rapier.version()}. Run: ${installCommand(type)}`,
  );
}

/** WebAssembly is compiled as it is first called, which must not count against some room's first tick. */
function warmedUp(runtime: RapierRuntime): RapierRuntime {
  const { ColliderDesc, RigidBodyDesc } = runtime.rapier;
  const slot = new WorldSlot();
  const snapshot = runtime.use(slot, ({ world, events }) => {
    for (const shape of [ColliderDesc.ball(1), ColliderDesc.cuboid(1, 1, 1), ColliderDesc.capsule(1, 1)])
      world.createCollider(shape, world.createRigidBody(RigidBodyDesc.dynamic()));
    world.step(events);
    return world.takeSnapshot();
  });
  runtime.park(slot, snapshot);
  runtime.use(slot, ({ world }) => world.step());
  runtime.park(slot, undefined);
  return runtime;
}
