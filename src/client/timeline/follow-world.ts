import type { StateSource } from "../../core/simulation/simulation.ts";
import { WorldReplica } from "../../game/world/feed/world-replica.ts";
import { WorldInputs } from "../world-inputs.ts";
import { SnapshotTimeline } from "./snapshot-timeline.ts";
import type { Timeline, TimelinePort } from "./timeline.ts";

/** A Core changes in place, so only its hash can be kept. */
export function retainWorld(source: StateSource): StateSource {
  const hash = source.hash();
  return { state: source.state, hash: () => hash };
}

export function followWorld(port: TimelinePort): Timeline {
  return Object.assign(new SnapshotTimeline(new WorldReplica(), retainWorld, port), { WorldInputs });
}
