import type { FollowTarget } from "../../core/protocol/client-message.ts";
import type { FollowAnswer } from "../../core/protocol/server-packet.ts";
import type { Connection } from "./connection.ts";

/** A server holds these for a JSON client, which may ask on and on before it has a welcome. */
const MOST_WAITING = 64;

/** A spectator's requests to follow a player that the server has yet to answer. */
export class FollowRequests {
  readonly #waiting: { readonly target: FollowTarget; readonly resolve: (isGranted: boolean) => void }[] = [];

  ask(target: FollowTarget, connection: Connection): Promise<boolean> {
    return new Promise((resolve) => {
      if (this.#waiting.push({ target, resolve }) > MOST_WAITING) this.#waiting.shift()?.resolve(false);
      this.send(connection);
    });
  }

  /** Only the last request counts. Call it again on each new link. */
  send(connection: Connection): void {
    const last = this.#waiting.at(-1);
    if (last && connection.isWelcomed) connection.send({ kind: "follow", target: last.target });
  }

  /** An answer also ends the requests before its own. With none, all end. */
  settle(answer?: FollowAnswer): void {
    const last = this.#waiting.findLastIndex(({ target }) => !answer || target === answer.target);
    for (const { target, resolve } of this.#waiting.splice(0, last + 1))
      resolve(target === answer?.target && answer.isGranted);
  }
}
