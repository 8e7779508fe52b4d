export { createRoomHandle, type RoomHandle, type RoomSnapshot } from "./room-handle.ts";
export { type RoomView, useRoom } from "./use-room.ts";
export { useRoomEvent } from "./use-room-event.ts";
