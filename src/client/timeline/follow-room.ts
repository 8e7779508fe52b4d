import type { Classes } from "../../core/codec/kinds.ts";
import { hashPlain } from "../../core/codec/plain-hash.ts";
import type { StateSource } from "../../core/simulation/simulation.ts";
import { RoomReplica } from "../../game/room/room-replica.ts";
import { SnapshotTimeline } from "./snapshot-timeline.ts";
import type { Timeline, TimelinePort } from "./timeline.ts";

/** A room's state never changes once read, so its hash can wait until someone asks. */
export function retainPlain({ state }: StateSource): StateSource {
  return { state, hash: () => hashPlain(state) };
}

export function followRoom(port: TimelinePort, classes?: Classes): Timeline {
  return new SnapshotTimeline(new RoomReplica(classes), retainPlain, port);
}
