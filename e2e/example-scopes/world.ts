// What the examples in the doc comments of worlds and physics may use. The test generates code-gen/ in its copy.
import type * as tickwork from "tickwork";
import type { Physics3d, Vector3 } from "tickwork/physics3d";
import type { Player, Velocity } from "./code-gen/core.ts";
import type { SampleRunner } from "./code-gen/runner.ts";

export * from "tickwork";
export * from "tickwork/physics3d";
export * from "./code-gen/core.ts";
export * from "./code-gen/runner.ts";

export type WorldOptions = tickwork.WorldOptions<SampleRunner["Core"]>;
export type This = { match: tickwork.Match; _match: tickwork.Match; _player: Player };

export declare const match: tickwork.Match;
export declare const physics: Physics3d;
export declare const seen: tickwork.SeenWorld;
export declare const shot: tickwork.RPC<{ angle: number }>;
export declare const velocity: Velocity["unsafe"];
export declare const slot: number, entity: number, shooter: number, target: number;
export declare const muzzle: Vector3, aim: Vector3;
export declare function hitTest(position: { x: number; y: number } | undefined): void;
