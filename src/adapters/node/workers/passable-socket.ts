import { Socket } from "node:net";
import type { Duplex } from "node:stream";
import { TLSSocket } from "node:tls";
import type { WebTransportSessionListener } from "../../../core/protocol/datagram/signals.ts";
import type { Link, LinkListener } from "../../../core/protocol/link.ts";
import type { DatagramLink, DatagramPath } from "../../../host/datagram-link.ts";
import type { DatagramTarget } from "../web-transport/gateway.ts";

/** What Node's own passing of sockets rests on. */
interface SocketInternals {
  _handle?: { readStop?(): void } | null;
  server?: unknown;
}

/** Listens to a WebSocket in the main process, and can give its socket up to a worker between two frames. */
export class PassableSocket implements LinkListener, DatagramTarget {
  /** Once the socket is a worker's: what stands for its link there. */
  successor: DatagramTarget | undefined;
  /** Its client wants datagrams. The offer follows the socket, if that has been passed by the time it is made. */
  readonly ask: () => void;
  #socket: Socket | undefined;
  #link!: DatagramLink;
  /** How many of the socket's bytes are known to have been the request, or whole messages. */
  #parsedBytes: number;

  /** Nothing, unless it is a plain socket: the keys of a TLS session cannot be passed. */
  static of(
    socket: Duplex,
    head: Buffer,
    offerTo: (target: DatagramTarget) => void,
  ): PassableSocket | undefined {
    const isPlain = socket instanceof Socket && !(socket instanceof TLSSocket);
    // Windows cannot pass a pipe.
    if (!isPlain || (process.platform === "win32" && socket.remotePort === undefined)) return undefined;
    return new PassableSocket(socket, socket.bytesRead - head.length, offerTo);
  }

  private constructor(socket: Socket, parsedBytes: number, offerTo: (target: DatagramTarget) => void) {
    this.#socket = socket;
    this.#parsedBytes = parsedBytes;
    this.ask = () => offerTo(this);
  }

  /** Comes between the socket and its link. */
  carry(link: DatagramLink): this {
    this.#link = link;
    return this;
  }

  receive(packet: Uint8Array, nowMs: number): void {
    const { length } = packet;
    // A client's frame has a mask. Fragments and pings upset this count, and such a socket stays here.
    this.#parsedBytes += length + (length < 126 ? 6 : length < 65_536 ? 8 : 14);
    this.#link.receive(packet, nowMs);
  }

  /** A socket that was passed counts as open until its worker says otherwise. */
  closed(nowMs: number): void {
    if (!this.successor) this.#link.closed(nowMs);
  }

  signal(message: Uint8Array): void {
    (this.successor ?? this.#link).signal(message);
  }

  attach(path: DatagramPath): WebTransportSessionListener | undefined {
    return (this.successor ?? this.#link).attach(path);
  }

  /** Stops reading and returns the socket, unless part of a frame is on its way in or out. */
  pass(successor: DatagramTarget): Socket | undefined {
    const socket = this.#socket as Socket;
    const internals = socket as SocketInternals;
    const isBetweenFrames = socket.bytesRead === this.#parsedBytes && socket.writableLength === 0;
    if (!socket.writable || !isBetweenFrames || !this.#link.isPlainStream || !internals._handle?.readStop)
      return undefined;
    // `pause` would go on reading into a buffer.
    internals._handle.readStop();
    // Otherwise the HTTP server's `close` would ask each worker about its sockets.
    internals.server = null;
    this.successor = successor;
    return socket;
  }

  /** The worker has its own descriptor now. */
  release(): void {
    this.#socket?.destroy();
    this.#socket = undefined;
  }

  /** The worker's socket is gone, or the worker is. */
  end(nowMs: number): void {
    this.release();
    this.#link.closed(nowMs);
  }
}

/** By the link that the runtime is given. */
export type PassableSockets = WeakMap<Link, PassableSocket>;
