export { encodeString, readString, writeString } from "./byte-strings.ts";
export { ECSConfig, type ECSConfigOptions, SERVER_SLOT } from "./config.ts";
export { defineWorld, type RunnerClass, type WorldDefinition, type WorldOptions } from "./define-world.ts";
export { EntitiesManager, type EntitiesView } from "./entities-manager.ts";
export { Filter } from "./filter.ts";
export { AbstractInputProvider, type RPC } from "./input-provider.ts";
export { type InputClass, InputRegistry } from "./input-registry.ts";
export { Match } from "./match.ts";
export { MathOps } from "./math-ops.ts";
export type { PhysicsEngine, PhysicsMesh, PhysicsOptions } from "./physics-port.ts";
export { Prefab } from "./prefab.ts";
export { PRNG } from "./prng.ts";
export { ECSRunner, type RunnerOptions, type RunnerRPC } from "./runner.ts";
export type { WorldSchema } from "./schema.ts";
export { type Interest, type InterestCenter, SPECTATOR_SLOT } from "./sight-rules.ts";
export { ECSSignal, Signal, type SignalChannel, type SignalClass, type SignalEvent } from "./signal.ts";
export {
  Component,
  type ComponentClass,
  PlayerResource,
  Singleton,
  type Values,
  type ValuesOf,
} from "./structs.ts";
export { ECSSystem, type IECSSystem, type IECSSystemClass } from "./system.ts";
export type { CoreClasses, WorldCore } from "./world-state.ts";
