import type { JWTPayload, JWTVerifyGetKey } from "jose";
import { TickworkError } from "../../errors.ts";
import type { AuthRequest, User } from "../hooks.ts";

const LEAST_SECRET_LENGTH = 32;

export interface JwtOptions {
  /** For tokens signed with a shared secret (HS256, HS384 or HS512). At least 32 characters. */
  readonly secret?: string;
  /** For tokens signed by an identity provider: the URL of its key set. */
  readonly jwksUrl?: string;
  readonly issuer?: string;
  /** Needed with `jwksUrl`, or a token made for any of the provider's other clients would pass. */
  readonly audience?: string;
  /** Picks what the game gets as `join.data`. Default: nothing, as under rollback every client sees it. */
  readonly data?: (claims: Readonly<Record<string, unknown>>) => unknown;
  /** Lets a client with no token in as a guest. */
  readonly guests?: boolean;
}

/** An `authenticate` hook for JSON Web Tokens. The player's id is the token's `sub`. */
export function jwtAuth({
  secret,
  jwksUrl,
  issuer,
  audience,
  data,
  guests,
}: JwtOptions): (request: AuthRequest) => Promise<User | undefined> {
  const isSound =
    jwksUrl === undefined
      ? (secret?.length ?? 0) >= LEAST_SECRET_LENGTH
      : secret === undefined && audience !== undefined;
  if (!isSound) {
    const needs = `either a \`secret\` of at least ${LEAST_SECRET_LENGTH} characters, or a \`jwksUrl\` and an \`audience\``;
    throw new TickworkError("bad-config", `jwtAuth needs ${needs}.`);
  }
  let keys: JWTVerifyGetKey | undefined;
  return async ({ token, guestId }) => {
    if (token === undefined) return guests ? { id: guestId } : undefined;
    const { createRemoteJWKSet, errors, jwtVerify } = await import("jose");
    keys ??=
      jwksUrl === undefined ? () => new TextEncoder().encode(secret) : createRemoteJWKSet(new URL(jwksUrl));
    const algorithms = jwksUrl === undefined ? ["HS256", "HS384", "HS512"] : undefined;
    let claims: JWTPayload;
    try {
      claims = (await jwtVerify(token, keys, { issuer, audience, algorithms, requiredClaims: ["sub"] }))
        .payload;
    } catch (error) {
      // A bad token is the client's affair; a key set that cannot be had is the operator's, and gets logged.
      const isOperators =
        !(error instanceof errors.JOSEError) ||
        ["ERR_JOSE_GENERIC", "ERR_JWKS_TIMEOUT", "ERR_JWKS_INVALID"].includes(error.code);
      if (isOperators) throw error;
      return undefined;
    }
    return { id: String(claims.sub), data: data?.(claims) };
  };
}
