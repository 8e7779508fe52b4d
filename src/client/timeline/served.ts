// The build makes one file of this, which a server gives to pages whose own chunks do not load.
export { enrich } from "../../game/room/room-replica.ts";
export { followWorld } from "./follow-world.ts";
export { runAhead } from "./run-ahead.ts";
