import { malformed } from "../codec/byte-reader.ts";
import { TickworkError } from "../errors.ts";
import { decodeClientMessage, type Hello } from "../protocol/client-message.ts";
import type { Link, LinkListener } from "../protocol/link.ts";
import { Refusal } from "../protocol/refusal.ts";
import { refuse } from "../sync/host/channel.ts";
import type { Clock } from "./clock.ts";

/** Waits for a new link's hello, and then hands the link to whatever `admit` returns. `admit` throws to refuse. */
export function awaitHello(
  link: Link,
  clock: Clock,
  timeoutMs: number,
  admit: (hello: Hello, nowMs: number) => LinkListener,
): LinkListener {
  let admitted: LinkListener | undefined;
  const cancelTimeout = clock.setTimer(timeoutMs, () =>
    refuse(link, new Refusal("handshake-timeout", `No hello came within ${timeoutMs} ms.`)),
  );
  return {
    receive(packet, nowMs) {
      if (admitted) {
        admitted.receive(packet, nowMs);
        return;
      }
      cancelTimeout();
      try {
        const message = decodeClientMessage(packet);
        if (message.kind !== "hello") throw malformed("a first message that is no hello");
        admitted = admit(message.hello, nowMs);
      } catch (error) {
        if (!(error instanceof TickworkError)) throw error;
        refuse(link, error);
      }
    },
    closed(nowMs) {
      cancelTimeout();
      admitted?.closed(nowMs);
    },
  };
}
