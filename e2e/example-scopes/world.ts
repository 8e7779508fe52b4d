// What the examples in the doc comments of worlds and physics may use. The test generates code-gen/ in its copy.
import type * as tickwork from "tickwork";
import { Signal } from "tickwork";
import type { Physics3d, Vector3 } from "tickwork/physics3d";
import type { Label, Moving, Player, Position, Velocity } from "./code-gen/core.ts";
import type { SampleRunner } from "./code-gen/runner.ts";

export * from "tickwork";
export { startPhysics2d } from "tickwork/physics2d";
export * from "tickwork/physics3d";
export * from "./code-gen/core.ts";
export * from "./code-gen/runner.ts";

export type WorldOptions = tickwork.WorldOptions<SampleRunner["Core"]>;
export type RelevancyOptions = WorldOptions;
export type Interest = tickwork.Interest<SampleRunner["Core"]>;
export type This = { match: tickwork.Match; _match: tickwork.Match; _player: Player };

export declare const match: tickwork.Match;
export declare const physics: Physics3d;
export declare const seen: tickwork.SeenWorld;
export declare const shot: tickwork.RPC<{ angle: number }>;
export declare const velocity: Velocity["unsafe"];
export declare const slot: number, entity: number, shooter: number, target: number;
export declare const muzzle: Vector3, aim: Vector3;
export declare function hitTest(position: { x: number; y: number } | undefined): void;
export declare function drawSegments(lines: ArrayLike<number>): void;

export declare const runner: SampleRunner;
export declare const entities: tickwork.EntitiesManager;
export declare const inputs: tickwork.AbstractInputProvider;
export declare const random: tickwork.PRNG;
export declare const position: Position, label: Label, player: Player, moving: Moving;
export declare const tick: number, hinge: number, sensor: number;
export declare const MotionSystem: tickwork.IECSSystemClass;
export declare class Scored extends Signal<{ points: number }> {}
export declare const scored: Scored;
