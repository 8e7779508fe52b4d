import { randomToken } from "../../client/identity.ts";
import { Acceptor } from "../../runtime/admission/acceptor.ts";
import { unavailable } from "../../runtime/admission/room-router.ts";

/** It makes a secret as long as a hello's must be. */
const PREFIX = "a guest of this page: ";

/** The secret of the player with this index, or else of a new spectator. */
export function localSecret(index?: number): string {
  return PREFIX + (index === undefined ? `s${randomToken()}` : `p${index + 1}`);
}

/** A page's clients are its own, so a secret can spell its id. They name their rooms, and there is no other node. */
export class PageAcceptor extends Acceptor {
  protected guestIdOf(secret: string): string {
    return secret.slice(PREFIX.length);
  }

  protected forward(): Promise<never> {
    return Promise.reject(unavailable());
  }
}
