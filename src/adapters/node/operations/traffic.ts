import type { Link, LinkListener } from "../../../core/protocol/link.ts";
import { mayBeRefusal, refusalIn } from "../../../core/protocol/server-packet.ts";

/** What has crossed all of a server's links, whatever their transport. */
export class Traffic {
  connections = 0;
  bytesIn = 0;
  bytesOut = 0;
  readonly refusals = new Map<string, number>();

  /** Comes between a link and whoever takes it. */
  count(link: Link, accept: (link: Link) => LinkListener): LinkListener {
    this.connections++;
    const listener = accept(new CountedLink(link, this));
    return {
      receive: (packet, nowMs) => {
        this.bytesIn += packet.length;
        listener.receive(packet, nowMs);
      },
      closed: (nowMs) => {
        this.connections--;
        listener.closed(nowMs);
      },
    };
  }
}

class CountedLink implements Link {
  readonly #link: Link;
  readonly #traffic: Traffic;
  #last: Uint8Array | undefined;

  constructor(link: Link, traffic: Traffic) {
    this.#link = link;
    this.#traffic = traffic;
  }

  get bufferedBytes(): number {
    return this.#link.bufferedBytes;
  }

  get copiesPackets(): boolean {
    return this.#link.copiesPackets === true;
  }

  send(packet: Uint8Array): void {
    this.#traffic.bytesOut += packet.length;
    // An update may be part of a larger block, which a quiet link would keep alive.
    this.#last = mayBeRefusal(packet) ? packet : undefined;
    this.#link.send(packet);
  }

  /** A refusal is always a link's last packet, so this one place sees those of the door and of every room. */
  close(): void {
    const { refusals } = this.#traffic;
    const code = this.#last && refusalIn(this.#last)?.code;
    if (code) refusals.set(code, (refusals.get(code) ?? 0) + 1);
    this.#last = undefined;
    this.#link.close();
  }
}
