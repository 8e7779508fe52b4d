import type { Socket, SocketListener } from "../../client/platform.ts";
import type { TickworkError } from "../../core/errors.ts";
import type { Link, LinkListener } from "../../core/protocol/link.ts";
import type { Clock } from "../../runtime/clock.ts";

/** Links between clients and a runtime in the same thread. Packets go by microtask, which a hidden tab does not slow. */
export class PageLinks {
  readonly #accept: (link: Link) => LinkListener;
  readonly #clock: Clock;
  /** What ends each open link. */
  readonly #open = new Set<(error?: TickworkError) => void>();
  #ending: TickworkError | undefined;

  constructor(accept: (link: Link) => LinkListener, clock: Clock) {
    this.#accept = accept;
    this.#clock = clock;
  }

  dial(client: SocketListener): Socket {
    let server: LinkListener | undefined;
    let isHeard = true;
    const end = (error?: TickworkError): void => {
      if (!this.#open.delete(end)) return;
      server?.closed(this.#clock.now());
      if (isHeard) client.closed(error);
    };
    const whileOpen = (run: () => void): void => queueMicrotask(() => this.#open.has(end) && run());
    this.#open.add(end);
    whileOpen(() => {
      if (this.#ending) return end(this.#ending);
      server = this.#accept({
        send: (packet) => whileOpen(() => isHeard && client.receive(packet)),
        close: () => whileOpen(end),
        bufferedBytes: 0,
      });
      if (isHeard) client.opened();
    });
    return {
      send: (packet) => whileOpen(() => server?.receive(packet, this.#clock.now())),
      close: () => {
        isHeard = false;
        whileOpen(end);
      },
    };
  }

  /** Closes every client for good, with this error. */
  end(error: TickworkError): void {
    this.#ending = error;
    for (const end of this.#open) end(error);
  }
}
