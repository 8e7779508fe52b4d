export { SPECTATOR_ID } from "../core/simulation/frame.ts";
export type { Opening } from "../core/simulation/game.ts";
export type { Ctx, Input, Room } from "./room/contract.ts";
export type { Outside } from "./room/outside.ts";
export * from "./world/index.ts";
