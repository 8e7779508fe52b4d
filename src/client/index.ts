export { TickworkError } from "../core/errors.ts";
export type { Filter, ListedRoom, Party, Search, Waiting } from "../core/protocol/search.ts";
export type {
  AddRPC,
  Client,
  ClientStats,
  Confirmed,
  EventInfo,
  EventPhase,
  Mode,
  SignalStages,
  Status,
  Unsubscribe,
} from "./client.ts";
export { type ConnectOptions, connect, createClient } from "./connect.ts";
export type { ActionOf, CmdOf, ResultOf, StateOf, ViewOf } from "./game-types.ts";
export * from "./interpolation/index.ts";
export { type ListedRoomOf, type ListOptions, listRooms } from "./list-rooms.ts";
export * from "./replay/replay.ts";
export { type WatchOptions, watchRooms } from "./watch-rooms.ts";
