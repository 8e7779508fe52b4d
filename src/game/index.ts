export { SPECTATOR_ID } from "../core/simulation/frame.ts";
export type { Opening, Spectator } from "../core/simulation/game.ts";
export type { Ctx, Input, Room, RoomInterest } from "./room/contract.ts";
export type { Outside } from "./room/outside.ts";
export * from "./world/index.ts";

declare global {
  interface ImportMeta {
    /** In game code: true on the server, and false in what clients are sent, from which the code behind it is dropped. */
    readonly server: boolean;
  }
}
