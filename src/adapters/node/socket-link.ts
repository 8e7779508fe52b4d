import type { Duplex } from "node:stream";
import { WebSocket } from "ws";
import type { Link, LinkListener } from "../../core/protocol/link.ts";
import { controlFrameBudget, tooManyPings } from "../../core/protocol/meter.ts";
import type { TokenBucket } from "../../core/protocol/token-bucket.ts";
import { refuse } from "../../host/channel.ts";
import type { Clock } from "../../runtime/clock.ts";
import type { FrameSink } from "./frame-splitter.ts";
import { type Framer, sizeOfFrame } from "./framer.ts";

/** How long a closed link's last packet, its reason, has to get out. */
export const LINGER_MS = 1000;
/** A closed link is read only this far, to see its close frame. Whoever goes on sending is no longer read. */
export const LINGER_PACKETS = 16;

/** What the links of a process share. */
export interface SocketServices {
  readonly clock: Clock;
  readonly framer: Framer;
  /** Those whose sockets are open. */
  readonly links: Set<Link>;
  /** Has `ws` take over a socket that is between two frames. It gives nothing for one that is closed. */
  wrap(socket: Duplex): WebSocket | undefined;
}

/**
 * One WebSocket. If it comes without its object from `ws`, that is made only for a frame that needs it, or to close.
 * Most links never see such a frame, and the object takes 2 kB.
 */
export class SocketLink implements Link, FrameSink {
  readonly copiesPackets = true;
  /** Let go of when it closes: the link of a socket that was passed to a worker lives on. */
  #socket: Duplex | undefined;
  #webSocket: WebSocket | undefined;
  readonly #fd: number;
  readonly #services: SocketServices;
  #listener!: LinkListener;
  #cancelLinger: (() => void) | undefined;
  #packetsAfterClose = 0;
  #controlFrames: TokenBucket | undefined;

  /** `fd` is negative unless the socket's descriptor may be written to. */
  constructor(socket: Duplex, fd: number, webSocket: WebSocket | undefined, services: SocketServices) {
    this.#socket = socket;
    this.#fd = fd;
    this.#services = services;
    if (webSocket) {
      this.#listenTo(webSocket);
      return;
    }
    // A socket that fails closes too. `ws` reports that itself, after the messages that it still holds.
    socket.on("error", ignore).on("close", () => this.#webSocket || this.#end());
  }

  get bufferedBytes(): number {
    return this.#socket?.writableLength ?? 0;
  }

  start(accept: (link: Link) => LinkListener): void {
    this.#listener = accept(this);
    this.#services.links.add(this);
  }

  /** `ws` compresses nothing here and so writes at once: our frames cannot come between the parts of its own. */
  send(packet: Uint8Array): void {
    const socket = this.#socket;
    if (!socket?.writable || (this.#webSocket && this.#webSocket.readyState !== WebSocket.OPEN)) return;
    const { framer } = this.#services;
    const written = this.#fd >= 0 && socket.writableLength === 0 ? framer.writeNow(this.#fd, packet) : 0;
    if (written === sizeOfFrame(packet.length)) return;
    const frame = framer.frame(packet);
    socket.write(written === 0 ? frame : frame.subarray(written));
  }

  close(): void {
    const socket = this.#socket;
    if (!socket || this.#cancelLinger) return;
    this.#cancelLinger = this.#services.clock.setTimer(LINGER_MS, () => socket.destroy());
    this.#wrap()?.close(1000);
  }

  message(packet: Uint8Array): void {
    if (!this.#cancelLinger) this.#listener.receive(packet, this.#services.clock.now());
    else if (++this.#packetsAfterClose === LINGER_PACKETS) this.#webSocket?.pause();
  }

  other(bytes: Buffer): void {
    if (this.#wrap()) this.#socket?.emit("data", bytes);
  }

  #wrap(): WebSocket | undefined {
    const made = this.#socket && !this.#webSocket ? this.#services.wrap(this.#socket) : undefined;
    if (made) this.#listenTo(made);
    return this.#webSocket;
  }

  #listenTo(webSocket: WebSocket): void {
    const count = (): void => this.#countControlFrame();
    this.#webSocket = webSocket;
    webSocket.on("message", (packet: Buffer) => this.message(packet));
    webSocket.on("ping", count).on("pong", count);
    // After an oversize or invalid frame `ws` has sent its close frame, and would read on without end.
    webSocket.on("error", () => {
      this.close();
      setImmediate(() => this.#socket?.pause());
    });
    webSocket.on("close", () => this.#end());
  }

  #countControlFrame(): void {
    const nowMs = this.#services.clock.now();
    this.#controlFrames ??= controlFrameBudget(nowMs);
    if (this.#controlFrames.take(1, nowMs)) return;
    if (!this.#cancelLinger) refuse(this, tooManyPings());
    this.#webSocket?.pause();
  }

  #end(): void {
    if (!this.#socket) return;
    this.#socket = this.#webSocket = undefined;
    this.#cancelLinger?.();
    this.#services.links.delete(this);
    this.#listener.closed(this.#services.clock.now());
  }
}

function ignore(): void {}
