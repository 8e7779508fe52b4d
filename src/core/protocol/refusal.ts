import { TickworkError } from "../errors.ts";

/** Each way in which a server turns a client away. */
export type RefusalCode =
  | "protocol-version"
  | "malformed"
  | "handshake-timeout"
  | "unknown-game"
  | "bad-room-key"
  | "room-full"
  | "room-locked"
  | "room-failed"
  | "room-stopped"
  | "join-failed"
  | "too-many-rooms"
  | "too-many-connections"
  | "message-too-large"
  | "message-too-deep"
  | "rate-limit"
  | "faulty-input"
  | "too-slow"
  | "replaced"
  | "away-too-long"
  | "shutting-down"
  | "unavailable"
  | "unauthenticated"
  | "not-admitted"
  | "bad-options"
  | "bad-search"
  | "too-many-guesses"
  | "no-such-room"
  | "moved"
  | "needs-state-sync"
  | "kicked"
  | "banned"
  | "ended"
  | "outdated";

/** Why a server turned a client away. The message is for the player's eyes, so it holds no secrets. */
export class Refusal extends TickworkError<RefusalCode> {
  /** With `"ended"`: what the game announced. */
  declare readonly result?: unknown;

  constructor(
    code: RefusalCode,
    message: string,
    /** Set where the cause will pass: the client tries again after about this long. */
    readonly retryAfterMs?: number,
    /** Other nodes to try, in place of any that the client knew. */
    readonly nodes?: readonly string[],
  ) {
    super(code, message);
  }
}

/** Whether a client that was playing should come back by itself. */
export function isTemporary(code: string): boolean {
  return ["room-stopped", "too-slow", "shutting-down", "handshake-timeout"].includes(code);
}
