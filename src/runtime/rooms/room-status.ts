import type { Host } from "../../host/host.ts";

export const ROOM_STATUSES = ["playing", "paused", "stopped"] as const;

export function statusOf(host: Host): (typeof ROOM_STATUSES)[number] {
  return host.phase === "stopped" ? "stopped" : host.isPlaying ? "playing" : "paused";
}
