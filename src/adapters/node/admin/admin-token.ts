import { createHash, timingSafeEqual } from "node:crypto";
import { TickworkError } from "../../../core/errors.ts";

const LEAST_LENGTH = 16;

/** The headers of a 401. They make a browser ask for the token, as a password. */
export const TOKEN_CHALLENGE = { "WWW-Authenticate": 'Basic realm="Tickwork", charset="UTF-8"' } as const;

/** The operator's secret. */
export class AdminToken {
  readonly #digest: Buffer;

  /** From the config's `adminToken`, or else TICKWORK_ADMIN_TOKEN. With neither, the operator's routes must not exist. */
  static find(configured: string | undefined): AdminToken | undefined {
    // A secret that is read from a file often ends in a newline.
    const token = (configured ?? process.env.TICKWORK_ADMIN_TOKEN)?.trim();
    if (!token) return undefined;
    if (token.length >= LEAST_LENGTH && /^[!-~]+$/.test(token)) return new AdminToken(token);
    throw new TickworkError(
      "bad-config",
      `${configured === undefined ? "TICKWORK_ADMIN_TOKEN" : "adminToken"} needs at least ${LEAST_LENGTH} ASCII characters, with no spaces. Try: openssl rand -hex 24`,
    );
  }

  private constructor(token: string) {
    this.#digest = digestOf(token);
  }

  /** Whether an `Authorization` header holds it: as a bearer token, or as the password of any user. */
  allows(authorization: string | undefined): boolean {
    const [, scheme = "", credentials = ""] = /^(bearer|basic) +(\S+)$/i.exec(authorization ?? "") ?? [];
    const offered =
      scheme.toLowerCase() === "basic"
        ? Buffer.from(credentials, "base64")
            .toString()
            .replace(/^[^:]*:/, "")
        : credentials;
    return timingSafeEqual(digestOf(offered), this.#digest);
  }
}

/** Digests are of one length, so the time that a comparison takes does not even tell the token's. */
function digestOf(text: string): Buffer {
  return createHash("sha256").update(text).digest();
}
