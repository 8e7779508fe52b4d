// What the examples in the doc comments of tickwork/testing may use.
import type { Match } from "tickwork/testing";

export * from "tickwork/testing";

export declare const match: Match;
