import type { TickworkError } from "../core/errors.ts";
import type { ListedRoom } from "../core/protocol/search.ts";
import type { Unsubscribe } from "./client.ts";
import { endpointOf, platformFor } from "./connect.ts";
import { randomToken } from "./identity.ts";
import type { ListedRoomOf, ListOptions } from "./list-rooms.ts";
import type { Platform } from "./platform.ts";
import { Connection } from "./session/connection.ts";

/** Between rounds of tries at a server that has answered before. */
const REST_MS = 2000;

export interface WatchOptions extends ListOptions {
  /** Called if the watch ends by itself: it was refused, or the server was never reached. Default: the error is thrown. */
  readonly onError?: (error: TickworkError) => void;
}

/**
 * Calls `listener` with what `listRooms` would give, and again whenever that changes. A room that has not changed
 * is the same object. It reconnects by itself, and returns the function that stops it.
 * @example const stop = watchRooms<typeof room>(url, { where: { "status.phase": "waiting" } }, draw);
 */
export function watchRooms<Game = unknown>(
  url: string | URL | undefined,
  query: WatchOptions,
  listener: (rooms: readonly ListedRoomOf<Game>[]) => void,
): Unsubscribe {
  return watchOn(platformFor(endpointOf(url), "websocket"), query, listener as () => void);
}

export function watchOn(
  platform: Platform,
  { game, token, where, open, limit, onError = platform.report }: WatchOptions = {},
  listener: (rooms: readonly ListedRoom[]) => void,
): Unsubscribe {
  const watcher = {
    game,
    room: "",
    secret: randomToken(),
    instance: "watcher",
    watch: { where, open, limit },
  };
  let rooms: readonly ListedRoom[] | undefined;
  let stop: Unsubscribe;
  const dial = (): void => {
    const connection = new Connection(platform, {
      token,
      // A `roomId` says that it is reconnecting, so an `authenticate` that throws does not end it.
      hello: (attempt) => ({ ...watcher, roomId: rooms && "", attempt, firstEvent: 0, eventsThrough: -1 }),
      eventsThrough: () => -1,
      depthTicks: () => 0,
      receive({ control }) {
        if (!control?.rooms) return;
        const before = rooms ?? [];
        rooms = control.rooms.map((room) => (typeof room === "number" ? before[room] : room));
        try {
          // A copy, as the next update counts on the order of this one.
          listener([...rooms]);
        } catch (thrown) {
          platform.report(thrown);
        }
      },
      interrupted() {},
      failed(error) {
        const mayPass =
          ["unreachable", "token-failed"].includes(error.code) || Object(error).retryAfterMs >= 0;
        if (rooms && mayPass) stop = platform.setTimer(REST_MS * (0.5 + platform.random()), dial);
        else onError(error);
      },
    });
    stop = () => connection.end();
    connection.dial();
  };
  dial();
  return () => stop();
}
