// What a link of two transports does with WebTransport. A page loads it only once there is a use for that.
import type { ChannelClock } from "../../core/protocol/datagram/reliable-channel.ts";
import type { Socket, SocketListener } from "../platform.ts";
import { createDialler, DatagramUpgrade, openAlone } from "./web-transport.ts";

export interface DualLink {
  readonly url: URL;
  readonly clock: ChannelClock;
  readonly listener: SocketListener;
  /** Aborted once a transport has opened, or the link is closed. */
  readonly race: AbortController;
  /** Absent once the link is closed, and while WebTransport alone has yet to open. */
  socket?: Socket;
  upgrade?: DatagramUpgrade;
}

/** Adds the datagrams that the server offers to the link's WebSocket. */
export async function takeOffer(link: DualLink, offer: Uint8Array): Promise<void> {
  const dialler = await createDialler(link.url, link.clock);
  if (!link.socket) return;
  link.upgrade ??= new DatagramUpgrade(dialler, link.socket, link.listener);
  link.upgrade.accept(offer.subarray(1));
}

/** Opens WebTransport in place of the WebSocket, if it wins the race. Rejects otherwise. */
export async function tryAlone(link: DualLink): Promise<void> {
  const { url, clock, listener, race } = link;
  const hasChoice = link.socket !== undefined;
  const socket = await openAlone(await createDialler(url, clock), race.signal, hasChoice, listener);
  link.socket?.close();
  link.socket = socket;
  race.abort();
  listener.opened();
}
