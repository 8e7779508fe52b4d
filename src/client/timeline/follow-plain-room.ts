import { NotPlainUpdate } from "../../core/codec/patch-reader.ts";
import type { ServerPacket } from "../../core/protocol/server-packet.ts";
import { PlainReplica } from "../../game/room/plain-replica.ts";
import { SnapshotTimeline } from "./snapshot-timeline.ts";
import type { OpenTimeline, TimelinePort } from "./timeline.ts";

/** Follows a room with only the code for plain data, until an update holds anything else. Then it calls `enrich`. */
export function followPlainRoom(
  port: TimelinePort,
  enrich: (replica: PlainReplica) => Promise<unknown>,
): SnapshotTimeline {
  const replica = new PlainReplica();
  class Follower extends SnapshotTimeline {
    override receive(packet: ServerPacket, nowMs: number): Promise<OpenTimeline> | undefined {
      try {
        return super.receive(packet, nowMs);
      } catch (thrown) {
        if (!(thrown instanceof NotPlainUpdate)) throw thrown;
        return enrich(replica).then(() => () => this);
      }
    }
  }
  return new Follower(replica, ({ state }) => ({ state, hash: () => replica.hashOf(state) }), port);
}
