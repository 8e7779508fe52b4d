// What the examples in the doc comments of rooms may use.
import type * as tickwork from "tickwork";
import type { Shell, ShellOpts } from "tickwork/lifecycle";

export * from "tickwork";
export * from "tickwork/lifecycle";

export type Hero = { gold: number; items: string[] };
export type Target = { x: number; y: number };
export declare class Player {
  x: number;
  y: number;
  coach: string;
}
export declare class Vector3 {}

export interface State {
  shell: Shell;
  phase: "waiting" | "playing";
  players: Record<string, Player>;
  food: Target[];
  orders: Record<string, string>;
  white: string;
  isWhiteAway: boolean;
}
export type Room = tickwork.Room<State>;
export type RoomInterest = tickwork.RoomInterest<State>;

export declare const ctx: tickwork.Ctx;
export declare const state: State;
export declare const input: Extract<tickwork.Input<unknown, { aim: Target }>, { kind: "event" }>;
export declare const inputs: tickwork.Input[];
export declare const OPTS: ShellOpts;
export declare const id: string, winner: string;
export declare const hero: Hero;
export declare const hands: string[][];
export declare function covers(target: Target, aim: Target): boolean;
export declare function newGame(): State;
