import { followRoom } from "../../client/timeline/follow-room.ts";
import { retainWorld } from "../../client/timeline/follow-world.ts";
import { SnapshotTimeline } from "../../client/timeline/snapshot-timeline.ts";
import type { Timeline, TimelinePort } from "../../client/timeline/timeline.ts";
import { plainJsonOf } from "../../core/codec/plain-json.ts";
import type { Setup } from "../../core/protocol/server-packet.ts";
import { WorldReplica } from "../../game/world/feed/world-replica.ts";
import { WorldReader } from "../../game/world/state/plain-world.ts";
import { type Operation, patchBetween } from "./json-patch.ts";

/** Follows what one player is sent, and knows how much of that its JSON client has been told. */
export class JsonState {
  #read: () => unknown = () => undefined;
  #told: unknown;
  #hasChanged = false;

  open({ settings }: Setup, given: TimelinePort): Timeline {
    const stateChanged = (): void => {
      this.#hasChanged = true;
    };
    const port = { ...given, stateChanged };
    if (settings.kind === "room") {
      const timeline = followRoom(port);
      this.#read = () => timeline.state ?? null;
      return timeline;
    }
    const replica = new WorldReplica();
    this.#read = () => new WorldReader(replica.memory).whole();
    return new SnapshotTimeline(replica, retainWorld, port);
  }

  takeWhole(): unknown {
    return plainJsonOf(this.#take());
  }

  takePatch(): Operation[] {
    return this.#hasChanged ? patchBetween(this.#told, this.#take()) : [];
  }

  #take(): unknown {
    this.#hasChanged = false;
    this.#told = this.#read();
    return this.#told;
  }
}
