import { hashPlain } from "../../codec/plain-hash.ts";
import { RoomReplica } from "../../room/room-replica.ts";
import type { StateSource } from "../../simulation/simulation.ts";
import { Follower } from "./follower.ts";
import type { Timeline, TimelinePort } from "./timeline.ts";

/** A room's state never changes once read, so its hash can wait until someone asks. */
export function pinPlain({ state }: StateSource): StateSource {
  return { state, hash: () => hashPlain(state) };
}

export function followRoom(port: TimelinePort): Timeline {
  return new Follower(new RoomReplica(), pinPlain, port);
}
