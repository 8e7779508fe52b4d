export { defineWorld, type RunnerClass, type WorldDefinition, type WorldOptions } from "./define-world.ts";
export { EntitiesManager, type EntitiesView } from "./entities/entities-manager.ts";
export { Filter } from "./entities/filter.ts";
export { Prefab } from "./entities/prefab.ts";
export {
  Component,
  type ComponentClass,
  PlayerResource,
  Singleton,
  type Values,
  type ValuesOf,
} from "./entities/structs.ts";
export { type Interest, type InterestCenter, SPECTATOR_SLOT } from "./feed/relevancy/relevancy-rules.ts";
export { AbstractInputProvider, type RPC } from "./inputs/input-provider.ts";
export { type InputClass, InputRegistry } from "./inputs/input-registry.ts";
export { encodeString, readString, writeString } from "./memory/byte-strings.ts";
export { ECSRunner, type RunnerOptions, type RunnerRPC } from "./runner.ts";
export { ECSConfig, type ECSConfigOptions, SERVER_SLOT } from "./schema/config.ts";
export type { WorldSchema } from "./schema/schema.ts";
export type { PhysicsEngine, PhysicsMesh, PhysicsOptions } from "./state/physics-port.ts";
export type { CoreClasses, WorldCore } from "./state/world-state.ts";
export { Match } from "./systems/match.ts";
export { MathOps } from "./systems/math-ops.ts";
export { PRNG } from "./systems/prng.ts";
export type { SeenFields, SeenWorld } from "./systems/seen-world.ts";
export {
  ECSSignal,
  Signal,
  type SignalChannel,
  type SignalClass,
  type SignalEvent,
} from "./systems/signal.ts";
export { ECSSystem, type IECSSystem, type IECSSystemClass } from "./systems/system.ts";
