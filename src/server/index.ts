export { TickworkError } from "../errors.ts";
export type { LoadedGame } from "../game/loaded-game.ts";
export type { Limits } from "../protocol/limits.ts";
export { type JwtOptions, jwtAuth } from "./admission/jwt.ts";
export { type Config, defineConfig, type GameConfig } from "./config.ts";
export { createServer } from "./create-server.ts";
export type { RoomInfo, Server, ServerOptions } from "./game-server.ts";
export type {
  Admission,
  AuthRequest,
  HookContext,
  MatchEnd,
  Player,
  PlayerInput,
  Report,
  RoomHooks,
  User,
} from "./hooks.ts";
export type { Logger } from "./logger.ts";
export type { QueueOptions } from "./matchmaking/queue-rules.ts";
export type { GameOptions } from "./rooms/game-options.ts";
export type { Creation } from "./rooms/game-rooms.ts";
export type { RoomHandle } from "./rooms/room-handle.ts";
