export type { Ctx, Input, Room } from "./room/contract.ts";
export * from "./world/index.ts";
