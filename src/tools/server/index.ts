export type { Server, ServerOptions } from "../../adapters/node/game-server.ts";
export { type JwtOptions, jwtAuth } from "../../adapters/node/jwt.ts";
export { TickworkError } from "../../core/errors.ts";
export type { Limits } from "../../core/protocol/limits.ts";
export type { LoadedGame } from "../../game/loaded-game.ts";
export { type Config, defineConfig, type GameConfig } from "../../runtime/config.ts";
export type {
  Admission,
  AuthRequest,
  HookContext,
  MatchEnd,
  Player,
  PlayerInput,
  Report,
  RequestContext,
  RequestHandlers,
  RoomHooks,
  User,
} from "../../runtime/hooks.ts";
export type { Logger } from "../../runtime/logger.ts";
export type { QueueOptions } from "../../runtime/matchmaking/queue-rules.ts";
export type { ProfileHandle } from "../../runtime/profiles/profile-handle.ts";
export type { GameOptions } from "../../runtime/rooms/game-options.ts";
export type { Creation } from "../../runtime/rooms/game-rooms.ts";
export type { RoomHandle } from "../../runtime/rooms/room-handle.ts";
export type { RoomInfo, ServerHandle } from "../../runtime/server-handle.ts";
export { createServer } from "./create-server.ts";
