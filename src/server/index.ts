export type { LoadedGame } from "../bundle/loaded-game.ts";
export { TickworkError } from "../errors.ts";
export type { Limits } from "../protocol/limits.ts";
export { type Config, defineConfig, type GameConfig } from "./config.ts";
export { createServer } from "./create-server.ts";
export type { GameOptions } from "./game-rooms.ts";
export type { RoomInfo, Server, ServerOptions } from "./game-server.ts";
export type { HookContext, Player, PlayerInput, RoomHooks } from "./hooks.ts";
export type { Logger } from "./logger.ts";
