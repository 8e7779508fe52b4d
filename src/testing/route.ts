import type { Socket, SocketListener } from "../client/platform.ts";
import type { Link, LinkListener } from "../protocol/link.ts";
import type { VirtualClock } from "./virtual-clock.ts";

/** How a simulated link behaves, each way. The default is perfect. */
export interface NetworkConditions {
  readonly latencyMs?: number;
  /** Each packet's latency varies by up to this much, up or down. Order is kept, as on a WebSocket. */
  readonly jitterMs?: number;
  /** The share of packets that are lost and sent again, holding up those behind them. */
  readonly loss?: number;
}

/** What a sender takes to notice a loss, beyond the round trip: the packets that must follow it. */
const LOSS_DETECTION_MS = 50;

/** One direction of one socket. */
interface Pipe {
  lastArrivalMs: number;
  readonly held: { readonly deliver: () => void; readonly bytes: number }[];
  heldBytes: number;
}

interface Wire {
  readonly pipes: readonly Pipe[];
  cut(): void;
}

/** The path between one client and the host, across all of that client's sockets. */
export class Route {
  conditions: NetworkConditions;
  /** Every packet that the host sent along it. */
  readonly received: Uint8Array[] = [];
  readonly #clock: VirtualClock;
  readonly #random: () => number;
  readonly #accept: (link: Link) => LinkListener;
  readonly #wires = new Set<Wire>();
  #state: "up" | "stalled" | "down" = "up";

  constructor(
    clock: VirtualClock,
    conditions: NetworkConditions,
    random: () => number,
    accept: (link: Link) => LinkListener,
  ) {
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

  /** Holds every packet, and tells neither end. */
  stall(): void {
    this.#state = "stalled";
  }

  restore(): void {
    this.#state = "up";
    for (const pipe of [...this.#wires].flatMap((wire) => wire.pipes)) {
      pipe.heldBytes = 0;
      for (const { deliver, bytes } of pipe.held.splice(0)) this.#carry(pipe, bytes, deliver);
    }
  }

  dial(listener: SocketListener): Socket {
    const clock = this.#clock;
    const up: Pipe = { lastArrivalMs: 0, held: [], heldBytes: 0 };
    const down: Pipe = { lastArrivalMs: 0, held: [], heldBytes: 0 };
    let client: SocketListener | undefined = listener;
    let host: LinkListener | undefined;
    let isCut = false;
    const closeClient = (): void => {
      const closing = client;
      client = undefined;
      closing?.closed();
    };
    const closeHost = (): void => {
      const closing = host;
      host = undefined;
      closing?.closed(clock.now());
    };
    const wire: Wire = {
      pipes: [up, down],
      cut: () => {
        isCut = true;
        this.#wires.delete(wire);
        closeHost();
        closeClient();
      },
    };
    const link: Link = {
      send: (packet) => {
        this.received.push(packet);
        this.#carry(down, packet.length, () => client?.receive(packet));
      },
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
      host = this.#accept(link);
      this.#carry(down, 0, () => client?.opened());
    });
    return {
      send: (packet) => this.#carry(up, packet.length, () => host?.receive(packet, clock.now())),
      close: () => {
        client = undefined;
        this.#carry(up, 0, wire.cut);
      },
    };
  }

  #carry(pipe: Pipe, bytes: number, deliver: () => void): void {
    if (this.#state === "stalled") {
      pipe.held.push({ deliver, bytes });
      pipe.heldBytes += bytes;
      return;
    }
    const { latencyMs = 0, jitterMs = 0, loss = 0 } = this.conditions;
    let delayMs = jitterMs === 0 ? latencyMs : Math.max(0, latencyMs + (2 * this.#random() - 1) * jitterMs);
    while (loss > 0 && this.#random() < loss) delayMs += 2 * latencyMs + LOSS_DETECTION_MS;
    pipe.lastArrivalMs = Math.max(pipe.lastArrivalMs, this.#clock.now() + delayMs);
    this.#clock.setTimerAt(pipe.lastArrivalMs, deliver);
  }
}
