import type { StateSource } from "../../simulation/simulation.ts";
import { WorldReplica } from "../../world/feed/world-replica.ts";
import { Follower } from "./follower.ts";
import type { Timeline, TimelinePort } from "./timeline.ts";

/** A Core changes in place, so only its hash can be kept. */
export function pinWorld(source: StateSource): StateSource {
  const hash = source.hash();
  return { state: source.state, hash: () => hash };
}

export function followWorld(port: TimelinePort): Timeline {
  return new Follower(new WorldReplica(), pinWorld, port);
}
