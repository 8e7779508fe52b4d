import { useEffect, useInsertionEffect, useRef } from "react";
import type { EventInfo, EventPhase } from "../client.ts";
import type { RoomHandle } from "./room-handle.ts";

/**
 * Calls the latest `listener` once for each event that the game emits. It renders nothing by itself.
 * @example useRoomEvent<{ text: string }>(handle, (event) => showNotice(event.text));
 */
export function useRoomEvent<Event = unknown>(
  handle: Pick<RoomHandle, "subscribe" | "getSnapshot">,
  listener: (event: Event, info: EventInfo) => void,
  { phase }: { readonly phase?: EventPhase } = {},
): void {
  const latest = useRef(listener);
  useInsertionEffect(() => {
    latest.current = listener;
  });
  useEffect(() => {
    const release = handle.subscribe(() => {});
    const stop = handle
      .getSnapshot()
      .client?.on<Event>("event", (event, info) => latest.current(event, info), { phase });
    return () => {
      stop?.();
      release();
    };
  }, [handle, phase]);
}
