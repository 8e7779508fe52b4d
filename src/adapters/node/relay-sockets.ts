import { once } from "node:events";
import type { IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import type { NetworkInterfaceInfo } from "node:os";
import type { Duplex } from "node:stream";
import { TLSSocket } from "node:tls";
import { WebSocket } from "ws";
import type { Link } from "../../core/protocol/link.ts";
import type { Dial, RelayLink } from "../../runtime/relay/wire.ts";
import { realClock } from "./real-clock.ts";

const QUERY = "?relay";
const DIAL_MS = 2000;
/** How long a closed link's last packets have to get out. */
const LINGER_MS = 1000;
/** Twice the largest part of a server's packet. */
const MOST_BYTES = 256 * 1024;
const MOST_ADDRESSES = 4;

export function isRelayRequest({ url = "" }: IncomingMessage): boolean {
  return url.endsWith(`/tickwork${QUERY}`);
}

/** The listening end of a relay. */
export function relayLinkOf(link: Link, socket: Duplex): RelayLink {
  const own = socket instanceof TLSSocket ? socket.getX509Certificate() : undefined;
  return Object.assign(link, { certificate: own?.fingerprint256 });
}

export const dialRelay: Dial = async (url, listener) => {
  const socket = new WebSocket(`${url.replace(/^http/, "ws").replace(/\/$/, "")}/tickwork${QUERY}`, {
    handshakeTimeout: DIAL_MS,
    maxPayload: MOST_BYTES,
    perMessageDeflate: false,
    // A certificate names the public host, and not the node. The proofs vouch for it instead.
    rejectUnauthorized: false,
  });
  let certificate: string | undefined;
  if (url.startsWith("https"))
    socket.on("upgrade", (response) => {
      certificate = (response.socket as TLSSocket).getPeerCertificate().fingerprint256;
    });
  socket.on("message", (packet: Buffer) => listener.receive(packet, realClock.now()));
  socket.on("close", () => listener.closed(realClock.now()));
  // A close follows.
  socket.on("error", () => {});
  await once(socket, "open");
  return {
    certificate,
    send: (packet) => socket.send(packet),
    close() {
      socket.close(1000);
      setTimeout(() => socket.terminate(), LINGER_MS).unref();
    },
    get bufferedBytes() {
      return socket.bufferedAmount;
    },
  };
};

/** The hosts by which other machines may reach a server that listens on every address, the likeliest first. */
export function hostsOfMachine(
  { family }: Pick<AddressInfo, "family">,
  interfaces: NodeJS.Dict<Pick<NetworkInterfaceInfo, "address" | "family" | "internal">[]>,
): string[] {
  const hosts = Object.entries(interfaces)
    // Every machine has the same addresses on its containers' bridges.
    .flatMap(([name, addresses = []]) => (/^(docker|br-|veth|virbr|podman)/.test(name) ? [] : addresses))
    .filter((each) => !each.internal && !/^(169\.254\.|fe80:)/i.test(each.address))
    .filter((each) => family === "IPv6" || each.family === "IPv4")
    .toSorted((a, b) => a.family.localeCompare(b.family))
    .map((each) => (each.family === "IPv6" ? `[${each.address}]` : each.address));
  return hosts.length > 0 ? hosts.slice(0, MOST_ADDRESSES) : ["127.0.0.1"];
}
