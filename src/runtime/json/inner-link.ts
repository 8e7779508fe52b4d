import type { Socket, SocketListener } from "../../client/platform.ts";
import {
  type ClientMessage,
  decodeClientMessage,
  encodeClientMessage,
} from "../../core/protocol/client-message.ts";
import type { Link, LinkListener } from "../../core/protocol/link.ts";

/** A link that has waited this long for its turn says that it is full, as one snapshot is cheaper to read than many steps. */
const PATIENCE_MS = 100;
const FULL_BYTES = 2 ** 30;

/** What an inner link needs of the JSON client's side. */
export interface Outside {
  readonly bufferedBytes: number;
  now(): number;
  accept(link: Link): LinkListener;
  /** Asks for `deliver` to be called. */
  wake(): void;
  /** Runs once the JSON client has answered a ping that follows all which it has been told so far. */
  whenHeard(run: () => void): void;
  amend(message: ClientMessage): ClientMessage;
}

/**
 * The link from a JSON client's session to the node. It opens, and answers pings, only as the JSON client answers,
 * so the room sees that client's own round trip and silence, and keeps the events that it may not have had.
 */
export class InnerLink implements Socket {
  readonly #session: SocketListener;
  readonly #outside: Outside;
  #node: LinkListener | undefined;
  /** `undefined` is the link's end. */
  #packets: (Uint8Array | undefined)[] = [];
  #queuedBytes = 0;
  #queuedSinceMs = Infinity;
  #isClosed = false;

  constructor(session: SocketListener, outside: Outside) {
    this.#session = session;
    this.#outside = outside;
  }

  open(): void {
    if (this.#isClosed) return;
    const bufferedBytes = (): number =>
      this.#outside.now() - this.#queuedSinceMs > PATIENCE_MS
        ? FULL_BYTES
        : this.#queuedBytes + this.#outside.bufferedBytes;
    this.#node = this.#outside.accept({
      send: (packet) => this.#queue(packet),
      close: () => this.#queue(undefined),
      get bufferedBytes() {
        return bufferedBytes();
      },
    });
    this.#session.opened();
  }

  send(packet: Uint8Array): void {
    const message = this.#outside.amend(decodeClientMessage(packet));
    const pass = (): void => this.#node?.receive(encodeClientMessage(message), this.#outside.now());
    if (message.kind === "pong" || message.kind === "alive") this.#outside.whenHeard(pass);
    else pass();
  }

  close(): void {
    const node = this.#node;
    this.#isClosed = true;
    this.#node = undefined;
    node?.closed(this.#outside.now());
  }

  /** Hands the session what the node has sent. */
  deliver(): void {
    this.#queuedBytes = 0;
    this.#queuedSinceMs = Infinity;
    for (const packet of this.#packets.splice(0)) {
      if (this.#isClosed) return;
      if (packet) this.#session.receive(packet);
      else this.#session.closed();
    }
  }

  #queue(packet: Uint8Array | undefined): void {
    if (this.#isClosed) return;
    if (this.#packets.push(packet) === 1) this.#queuedSinceMs = this.#outside.now();
    this.#queuedBytes += packet?.length ?? 0;
    this.#outside.wake();
  }
}
