import { decodeClientMessage } from "../../core/protocol/client-message.ts";
import type { Link, LinkListener } from "../../core/protocol/link.ts";

/** The secret that each link said hello with, by which the page finds its own frames among a room's players. */
export class LinkSecrets {
  readonly #secrets = new WeakMap<Link, string | undefined>();

  get(link: Link): string | undefined {
    return this.#secrets.get(link);
  }

  /** Comes between a link and its listener. */
  listen(link: Link, listener: LinkListener): LinkListener {
    return {
      receive: (packet, nowMs) => {
        if (!this.#secrets.has(link)) this.#secrets.set(link, secretIn(packet));
        listener.receive(packet, nowMs);
      },
      closed: (nowMs) => listener.closed(nowMs),
    };
  }
}

function secretIn(packet: Uint8Array): string | undefined {
  try {
    const message = decodeClientMessage(packet);
    return message.kind === "hello" ? message.hello.secret : undefined;
  } catch {
    // The listener refuses it, and says why.
    return undefined;
  }
}
