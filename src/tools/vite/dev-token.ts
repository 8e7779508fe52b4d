import { randomBytes } from "node:crypto";
import type { IncomingMessage, ServerResponse } from "node:http";
import { parse, serialize } from "hono/utils/cookie";
import { DEVTOOLS_PATH } from "../../adapters/node/admin/admin-routes.ts";
import { AdminToken } from "../../adapters/node/admin/admin-token.ts";

const REFUSAL =
  "The devtools need their token. Open the devtools link that the dev server printed when it started.\n";

/**
 * Opens a dev server's devtools and recordings. This machine needs it too: a tunnel or a proxy makes anyone's
 * request look like one of its own.
 */
export class DevToken {
  readonly #secret = randomBytes(18).toString("base64url");
  /** The path and query of the link to print. */
  readonly link = `${DEVTOOLS_PATH}?token=${this.#secret}`;
  readonly #accepted: readonly (AdminToken | undefined)[];

  /** The config's own `adminToken` is accepted too, and never printed. */
  constructor(adminToken: string | undefined) {
    this.#accepted = [AdminToken.find(this.#secret), AdminToken.find(adminToken)];
  }

  /** Calls `next` for a request that has the token, and answers any other. The link trades it for a cookie. */
  guard(request: IncomingMessage, response: ServerResponse, next: () => void): void {
    const { url = "", headers, socket } = request;
    const [path] = url.split("?");
    const query = new URLSearchParams(url.slice(path.length));
    // A host's cookies are shared by all of its ports.
    const name = `tickwork-devtools-${socket.localPort}`;
    const cookie = parse(headers.cookie ?? "", name)[name];
    response.setHeader("Cache-Control", "no-store");
    if (path.endsWith(DEVTOOLS_PATH) && this.#allows(`Bearer ${query.get("token")}`)) {
      // So that it stays out of the address bar, screenshots and the players' frames.
      query.delete("token");
      response.writeHead(302, {
        "Set-Cookie": serialize(name, this.#secret, {
          path: "/tickwork/",
          httpOnly: true,
          sameSite: "Strict",
        }),
        Location: query.size > 0 ? `./?${query}` : "./",
      });
      response.end();
    } else if (this.#allows(headers.authorization) || this.#allows(`Bearer ${cookie}`)) next();
    else response.writeHead(401, { "Content-Type": "text/plain", "WWW-Authenticate": "Bearer" }).end(REFUSAL);
  }

  #allows(authorization: string | undefined): boolean {
    return this.#accepted.some((token) => token?.allows(authorization));
  }
}
