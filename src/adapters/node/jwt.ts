import type { JWTPayload, RemoteJWKSet } from "jose";
import { messageOf, TickworkError } from "../../core/errors.ts";
import { Refusal } from "../../core/protocol/refusal.ts";
import type { AuthRequest, User } from "../../runtime/hooks.ts";

const LEAST_SECRET_LENGTH = 32;
/** How far an issuer's clock may be ahead. */
const CLOCK_TOLERANCE_SECONDS = 60;
/** An unknown key may just have been rotated in, or be made up. It has the key set fetched only so often between pauses. */
const MOST_EARLY_FETCHES = 3;
const COOLDOWN_MS = 5000;

export interface JwtOptions {
  /** For tokens signed with a shared secret (HS256, HS384 or HS512). At least 32 characters. */
  readonly secret?: string;
  /** For tokens signed by an identity provider: the URL of its key set. */
  readonly jwksUrl?: string;
  readonly issuer?: string;
  /** Needed with `jwksUrl`, or a token made for any of the provider's other clients would pass. A token's `aud`, or else its `client_id`. */
  readonly audience?: string;
  /** Picks what the game gets as `join.data`. Default: nothing, as under rollback every client sees it. */
  readonly data?: (claims: Readonly<Record<string, unknown>>) => unknown;
  /** Lets a client with no token in as a guest. */
  readonly guests?: boolean;
}

/**
 * An `authenticate` hook for JSON Web Tokens. The player's id is the token's `sub`.
 * @example export default defineConfig({ hooks: { authenticate: jwtAuth({ secret: process.env.JWT_SECRET }) } });
 */
export function jwtAuth({
  secret,
  jwksUrl,
  issuer,
  audience,
  data,
  guests,
}: JwtOptions): (request: Omit<AuthRequest, "server">) => Promise<User | undefined> {
  const isSound =
    jwksUrl === undefined
      ? (secret?.length ?? 0) >= LEAST_SECRET_LENGTH
      : secret === undefined && audience !== undefined;
  if (!isSound) {
    const needs = `either a \`secret\` of at least ${LEAST_SECRET_LENGTH} characters, or a \`jwksUrl\` and an \`audience\``;
    throw new TickworkError("bad-config", `jwtAuth needs ${needs}.`);
  }
  let keySet: RemoteJWKSet | undefined;
  let earlyFetches = 0;

  async function verify(token: string): Promise<JWTPayload> {
    const { createRemoteJWKSet, errors, jwtVerify } = await import("jose");
    const rules = { issuer, requiredClaims: ["sub"], clockTolerance: CLOCK_TOLERANCE_SECONDS };
    if (jwksUrl === undefined) {
      const algorithms = ["HS256", "HS384", "HS512"];
      return (await jwtVerify(token, new TextEncoder().encode(secret), { ...rules, algorithms })).payload;
    }
    keySet ??= createRemoteJWKSet(new URL(jwksUrl), { cooldownDuration: COOLDOWN_MS });
    const keys = keySet;
    const wasCooling = keys.coolingDown;
    if (!wasCooling) earlyFetches = 0;
    try {
      return (await jwtVerify(token, keys, rules)).payload;
    } catch (error) {
      const mayBeNewKey =
        error instanceof errors.JWKSNoMatchingKey || error instanceof errors.JWSSignatureVerificationFailed;
      if (!mayBeNewKey || (!wasCooling && keys.coolingDown)) throw error;
      if (!keys.reloading && earlyFetches++ >= MOST_EARLY_FETCHES) throw tryAgain();
      await keys.reload();
      return (await jwtVerify(token, keys, rules)).payload;
    }
  }

  return async ({ token, guestId, warn }) => {
    if (token === undefined) return guests ? { id: guestId } : undefined;
    let flaw: string | undefined;
    let claims: JWTPayload = {};
    try {
      claims = await verify(token);
      flaw = flawIn(claims, audience);
    } catch (error) {
      if (error instanceof Refusal) throw error;
      const code = String(Object(error).code);
      if (!/^ERR_(JW[TS]_|JOSE_(ALG|NOT)_|JWKS_(NO|MULTIPLE)_)/.test(code)) {
        warn?.(`jwtAuth could not use the key set, so clients are told to try again: ${messageOf(error)}`);
        throw tryAgain();
      }
      flaw = messageOf(error);
    }
    if (flaw === undefined) return { id: String(claims.sub), data: data?.(claims) };
    warn?.(`jwtAuth refused a token: ${flaw}`);
    return undefined;
  };
}

function flawIn(
  { aud, client_id: client, exp = Infinity }: JWTPayload,
  audience: string | undefined,
): string | undefined {
  // The tolerance is for a token that is too new. One that has expired stays so.
  if (exp * 1000 <= Date.now()) return "it has expired";
  // Cognito's access tokens name their client, and no audience.
  if (audience === undefined || [aud ?? client].flat().includes(audience)) return undefined;
  return `its "aud", or "client_id" if it has none, is not ${JSON.stringify(audience)}`;
}

function tryAgain(): Refusal {
  return new Refusal("unavailable", "The server could not check this client's token.", 1000);
}
