import type { Debugger } from "../../../runtime/debugger.ts";
import { type KnownRooms, roomForgotten } from "../known-rooms.ts";
import { RoomActivity } from "./room-activity.ts";

/** The activity of every room that the devtools can show. */
export class Activities {
  /** By room id. */
  readonly #rooms = new Map<string, RoomActivity>();

  constructor(debug: Debugger, rooms: KnownRooms) {
    debug.tapRooms((tap) => {
      const known = this.#rooms.get(tap.roomId);
      if (known) known.follow(tap);
      else this.#rooms.set(tap.roomId, new RoomActivity(tap));
      // A room that is still being opened is not yet known.
      for (const [id, activity] of this.#rooms)
        if (activity.tap.isClosed && !rooms.has(id)) this.#rooms.delete(id);
    });
  }

  of(roomId: string): RoomActivity {
    const activity = this.#rooms.get(roomId);
    if (activity) return activity;
    throw roomForgotten();
  }
}
