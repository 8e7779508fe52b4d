export type { Ctx, Input, Room } from "./room/contract.ts";
export { SPECTATOR_ID } from "./simulation/frame.ts";
export type { Opening } from "./simulation/game.ts";
export * from "./world/index.ts";
