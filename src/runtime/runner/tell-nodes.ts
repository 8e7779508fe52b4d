import { encodeServerPacket } from "../../core/protocol/server-packet.ts";
import type { HostedRoom } from "./hosted-room.ts";

/** Gives every client the nodes to try when this one is gone, in place of those that its welcome named. */
export function tellNodes(rooms: Iterable<HostedRoom>, nodes: readonly string[]): void {
  const [packet] = encodeServerPacket({ control: { nodes } });
  for (const { host } of rooms)
    for (const { channel } of host.peers) {
      if (channel?.isWelcomed) channel.link.send(packet);
      else if (channel) Object.assign(channel.location, { nodes });
    }
}
