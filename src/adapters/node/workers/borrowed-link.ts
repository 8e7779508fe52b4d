import type { Socket } from "node:net";
import type { WebTransportSessionListener } from "../../../core/protocol/datagram/signals.ts";
import type { Limits } from "../../../core/protocol/limits.ts";
import type { Link, LinkListener } from "../../../core/protocol/link.ts";
import { DatagramLink } from "../../../host/datagram-link.ts";
import type { Clock } from "../../../runtime/clock.ts";
import type { Traffic } from "../operations/traffic.ts";
import type { WebSocketTransport } from "../web-socket-transport.ts";
import type { FromWorker, ToWorker } from "./messages.ts";

export interface LinkServices {
  readonly clock: Clock;
  readonly limits: Limits;
  readonly transport: WebSocketTransport;
  /** Counts what the main process does not see. */
  readonly traffic: Traffic | undefined;
  /** The links that have packets waiting for their sockets. */
  readonly awaited: Set<number>;
  post(message: FromWorker): void;
  forget(id: number): void;
}

/** A link in a worker. It goes through the main process, unless and until its socket comes. */
export class BorrowedLink implements Link {
  listener: LinkListener | undefined;
  readonly #id: number;
  readonly #services: LinkServices;
  /** What was sent while its socket may yet come. */
  #held: Uint8Array[] | undefined;
  #direct: Link | undefined;
  #widened: DatagramLink | undefined;
  #datagrams: WebTransportSessionListener | undefined;
  #relayedBacklog = 0;
  #isClosed = false;

  constructor(id: number, isHeld: boolean, services: LinkServices) {
    this.#id = id;
    this.#services = services;
    this.#held = isHeld ? [] : undefined;
  }

  get bufferedBytes(): number {
    return this.#direct ? this.#direct.bufferedBytes : this.#relayedBacklog;
  }

  get copiesPackets(): boolean {
    return this.#direct?.copiesPackets === true;
  }

  send(packet: Uint8Array): void {
    if (this.#direct) this.#direct.send(packet);
    else if (this.#held) {
      this.#held.push(packet);
      this.#services.awaited.add(this.#id);
    } else if (!this.#isClosed) this.#services.post(["send", this.#id, packet]);
  }

  close(): void {
    if (this.#isClosed) return;
    this.#release();
    this.#isClosed = true;
    if (this.#direct) this.#direct.close();
    else this.#services.post(["close", this.#id]);
  }

  hear([kind, , value]: Extract<ToWorker, readonly [string, number, unknown?]>, socket?: Socket): void {
    const { clock, forget } = this.#services;
    if (kind === "receive") {
      if (!this.#isClosed) this.listener?.receive(value, clock.now());
    } else if (kind === "datagram") this.#datagrams?.datagram(value);
    else if (kind === "buffered") this.#relayedBacklog = value;
    else if (kind === "relay") this.#release();
    else if (kind === "adopt") this.#adopt(socket);
    else if (kind === "signal") this.#widened?.signal(value);
    else if (kind === "pathClosed") this.#datagrams?.closed();
    else if (kind === "path") this.#attachPath();
    else {
      forget(this.#id);
      this.#isClosed = true;
      this.#release();
      this.listener?.closed(clock.now());
    }
  }

  #release(): void {
    const held = this.#held ?? [];
    this.#held = undefined;
    this.#services.awaited.delete(this.#id);
    for (const packet of held) this.send(packet);
  }

  /** The main process closes a path itself, when another takes its place or the link ends. */
  #attachPath(): void {
    this.#datagrams = this.#widened?.attach({
      sendDatagram: (bytes) => this.#services.post(["datagram", this.#id, new Uint8Array(bytes)]),
      close: () => {},
    });
  }

  #adopt(socket: Socket | undefined): void {
    const { clock, limits, transport, traffic, post, forget } = this.#services;
    const id = this.#id;
    const closed = (nowMs: number): void => {
      forget(id);
      post(["closed", id]);
      this.listener?.closed(nowMs);
    };
    const accept = (link: Link): LinkListener => {
      this.#direct = link;
      return { receive: (packet, nowMs) => this.listener?.receive(packet, nowMs), closed };
    };
    // One that was closed meanwhile has said its last through the main process. With no descriptor to spare, none comes.
    if (socket && !this.#isClosed) {
      transport.adopt(socket, (stream) => {
        this.#widened = new DatagramLink(stream, {
          clock,
          limits,
          accept: traffic ? (link) => traffic.count(link, accept) : accept,
          asked: () => post(["ask", id]),
        });
        return this.#widened;
      });
    }
    if (this.#direct) {
      this.#release();
      return;
    }
    socket?.destroy();
    this.#isClosed = true;
    this.#release();
    closed(clock.now());
  }
}
