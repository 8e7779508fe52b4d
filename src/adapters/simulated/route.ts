import type { Socket, SocketListener } from "../../client/platform.ts";
import { type ChannelClock, ReliableChannel } from "../../core/protocol/datagram/reliable-channel.ts";
import type { Limits } from "../../core/protocol/limits.ts";
import type { Link, LinkListener } from "../../core/protocol/link.ts";
import { DatagramLink } from "../../host/datagram-link.ts";
import type { VirtualClock } from "./virtual-clock.ts";

/** How a simulated link behaves, each way. The default is perfect. */
export interface NetworkConditions {
  readonly latencyMs?: number;
  /** Each packet's latency varies by up to this much, up or down. Only datagrams can overtake each other. */
  readonly jitterMs?: number;
  /** The share of packets that are lost. The ordered stream sends one again, holding up those behind it. */
  readonly loss?: number;
  /** The share of datagrams that arrive twice. */
  readonly duplication?: number;
  /** The share of datagrams that are held back, by up to 100 ms. */
  readonly reordering?: number;
  /**
   * Whether datagrams get through, as with WebTransport; if not, the link is a WebSocket.
   * Default: they do if `loss`, `duplication` or `reordering` is above 0.
   */
  readonly datagrams?: boolean;
}

/** What a sender takes to notice a loss, beyond the round trip: the packets that must follow it. */
const LOSS_DETECTION_MS = 50;
const REORDERING_MS = 100;

function drawLatencyMs({ latencyMs = 0, jitterMs = 0 }: NetworkConditions, random: () => number): number {
  return jitterMs === 0 ? latencyMs : Math.max(0, latencyMs + (2 * random() - 1) * jitterMs);
}

/** How long one packet of an ordered stream takes, with the times that it is lost and sent again. */
export function drawStreamDelayMs(conditions: NetworkConditions, random: () => number): number {
  const { latencyMs = 0, loss = 0 } = conditions;
  let delayMs = drawLatencyMs(conditions, random);
  while (loss > 0 && random() < loss) delayMs += 2 * latencyMs + LOSS_DETECTION_MS;
  return delayMs;
}

/** One direction of one socket. */
interface Pipe {
  lastArrivalMs: number;
  readonly held: { readonly deliver: () => void; readonly bytes: number }[];
  heldBytes: number;
}

interface Wire {
  readonly pipes: readonly Pipe[];
  /** Gives it a channel, if it is open and has none, and if datagrams get through. */
  widen(): void;
  cut(): void;
}

/** The path between one client and the host, across all of that client's sockets. */
export class Route {
  conditions: NetworkConditions;
  /** Every packet that the host sent along it. */
  readonly received: Uint8Array[] = [];
  readonly #clock: VirtualClock;
  readonly #random: () => number;
  readonly #accept: (link: Link, url?: string) => LinkListener;
  readonly #limits: Limits;
  readonly #wires = new Set<Wire>();
  #state: "up" | "stalled" | "down" = "up";

  constructor(
    clock: VirtualClock,
    conditions: NetworkConditions,
    random: () => number,
    accept: (link: Link, url?: string) => LinkListener,
    limits: Limits,
  ) {
    this.#limits = limits;
    this.#clock = clock;
    this.conditions = conditions;
    this.#random = random;
    this.#accept = accept;
  }

  /** Closes its sockets, which both ends notice, and refuses new ones. What was in flight is lost. */
  drop(): void {
    this.#state = "down";
    for (const wire of this.#wires) wire.cut();
  }

  /** Holds every packet of the stream, drops every datagram, and tells neither end. */
  stall(): void {
    this.#state = "stalled";
  }

  restore(): void {
    this.#state = "up";
    for (const pipe of [...this.#wires].flatMap((wire) => wire.pipes)) {
      pipe.heldBytes = 0;
      for (const { deliver, bytes } of pipe.held.splice(0)) this.#carry(pipe, bytes, deliver);
    }
    for (const wire of this.#wires) wire.widen();
  }

  /** `deviceClock` runs the client's end of the channel. `url` is the node that it was sent to, if any. */
  dial(listener: SocketListener, deviceClock: ChannelClock, url?: string): Socket {
    const clock = this.#clock;
    const up: Pipe = { lastArrivalMs: 0, held: [], heldBytes: 0 };
    const down: Pipe = { lastArrivalMs: 0, held: [], heldBytes: 0 };
    let client: SocketListener | undefined = listener;
    let host: DatagramLink | undefined;
    let channel: ReliableChannel | undefined;
    let isOpen = false;
    let isCut = false;
    const closeClient = (): void => {
      const closing = client;
      client = undefined;
      channel?.close();
      closing?.closed();
    };
    const closeHost = (): void => {
      const closing = host;
      host = undefined;
      closing?.closed(clock.now());
    };
    const sendUp = (message: Uint8Array): void =>
      this.#carry(up, message.length, () => host?.receive(message, clock.now()));
    const wire: Wire = {
      pipes: [up, down],
      widen: () => {
        if (channel || !isOpen || !client || !this.#hasDatagrams) return;
        channel = new ReliableChannel(deviceClock, {
          sendStream: sendUp,
          deliver: (packet) => client?.receive(packet),
        });
        const far = host?.attach({
          sendDatagram: (bytes) => this.#toss(() => channel?.receiveDatagram(bytes)),
          close: () => {},
        });
        channel.attach((bytes) => this.#toss(() => far?.datagram(bytes)));
      },
      cut: () => {
        isCut = true;
        this.#wires.delete(wire);
        closeHost();
        closeClient();
      },
    };
    const stream: Link = {
      send: (message) =>
        this.#carry(down, message.length, () =>
          channel ? channel.receiveStream(message) : client?.receive(message),
        ),
      close: () => {
        host = undefined;
        this.#carry(down, 0, wire.cut);
      },
      get bufferedBytes() {
        return down.heldBytes;
      },
    };
    this.#wires.add(wire);
    this.#carry(up, 0, () => {
      if (this.#state === "down") wire.cut();
      if (isCut) return;
      host = new DatagramLink(stream, {
        clock,
        limits: this.#limits,
        accept: (link) => this.#accept(this.#tap(link), url),
      });
      this.#carry(down, 0, () => {
        isOpen = true;
        client?.opened();
        wire.widen();
      });
    });
    return {
      send: (packet) => (channel ? channel.send(packet) : sendUp(packet)),
      close: () => {
        client = undefined;
        channel?.close();
        this.#carry(up, 0, wire.cut);
      },
      get channel() {
        return channel;
      },
    };
  }

  get #hasDatagrams(): boolean {
    const { loss = 0, duplication = 0, reordering = 0, datagrams } = this.conditions;
    return datagrams ?? loss + duplication + reordering > 0;
  }

  #tap(link: Link): Link {
    return {
      send: (packet) => {
        this.received.push(packet);
        link.send(packet);
      },
      close: () => link.close(),
      get bufferedBytes() {
        return link.bufferedBytes;
      },
    };
  }

  /** Carries a datagram, or does not. */
  #toss(deliver: () => void): void {
    const { loss = 0, duplication = 0, reordering = 0 } = this.conditions;
    if (this.#state !== "up" || !this.#hasDatagrams || this.#random() < loss) return;
    for (let copies = this.#random() < duplication ? 2 : 1; copies > 0; copies--) {
      const heldMs = this.#random() < reordering ? this.#random() * REORDERING_MS : 0;
      this.#clock.setTimer(drawLatencyMs(this.conditions, this.#random) + heldMs, deliver);
    }
  }

  #carry(pipe: Pipe, bytes: number, deliver: () => void): void {
    if (this.#state === "stalled") {
      pipe.held.push({ deliver, bytes });
      pipe.heldBytes += bytes;
      return;
    }
    const delayMs = drawStreamDelayMs(this.conditions, this.#random);
    pipe.lastArrivalMs = Math.max(pipe.lastArrivalMs, this.#clock.now() + delayMs);
    this.#clock.setTimerAt(pipe.lastArrivalMs, deliver);
  }
}
