import { TickworkError } from "../../../core/errors.ts";
import type { Debugger } from "../../../runtime/debugger.ts";
import { RoomActivity } from "./room-activity.ts";

const MOST_CLOSED_ROOMS = 50;

/** The activity of every room in memory, and of the last few that have ended or left it. */
export class Activities {
  /** By room id, in the order that they last came into memory. */
  readonly #rooms = new Map<string, RoomActivity>();

  constructor(debug: Debugger) {
    debug.tapRooms((tap) => {
      const known = this.#rooms.get(tap.roomId);
      known?.follow(tap);
      this.#rooms.delete(tap.roomId);
      this.#rooms.set(tap.roomId, known ?? new RoomActivity(tap));
      const closed = [...this.#rooms].filter(([, activity]) => activity.tap.isClosed);
      for (const [id] of closed.slice(0, -MOST_CLOSED_ROOMS)) this.#rooms.delete(id);
    });
  }

  of(roomId: string): RoomActivity {
    const activity = this.#rooms.get(roomId);
    if (activity) return activity;
    throw new TickworkError("no-such-room", "The devtools no longer have this room.");
  }
}
