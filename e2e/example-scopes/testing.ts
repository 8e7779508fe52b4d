// What the examples in the doc comments of tickwork/testing may use.
import type { Room } from "tickwork";
import type { Client, LoadedGame, Match } from "tickwork/testing";

export * from "tickwork/testing";
export { expect } from "vitest";

export declare const room: Room<{ taps: number }>;
export declare const game: LoadedGame;
export declare const ann: Client;
export declare const match: Match;
