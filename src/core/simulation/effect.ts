import { toJson } from "../codec/plain.ts";
import { TickworkError } from "../errors.ts";
import { wholeJson } from "./event-json.ts";
import { type Emitted, SERVER_ID } from "./frame.ts";
import type { RequestEffect } from "./request.ts";
import type { TimerEffect } from "./timer.ts";

/** It is no setting, since a tick that passes it throws, and must do so on every machine and in every replay. */
const MAX_PROFILE_BYTES = 64 * 1024;
const MAX_REASON_LENGTH = 500;
const MAX_EXCEPTED = 1024;

/** What a tick asks of the server. It travels as an event addressed to the server, so a failed tick asks nothing. */
export type Effect =
  | TimerEffect
  | { readonly kind: "report"; readonly data: unknown }
  | ({ readonly kind: "end"; readonly data: unknown } & EndOptions)
  | RequestEffect
  | { readonly kind: "lock"; readonly except: readonly string[] }
  | { readonly kind: "unlock" }
  | { readonly kind: "profile"; readonly peer: string | number; readonly json: string }
  | ({ readonly kind: "kick"; readonly peer: string | number } & KickOptions);

export interface KickOptions {
  /** What the player reads, as `client.error.message`. Up to 500 characters. */
  readonly reason?: string;
  /** How long the player is kept out of this room. Default 0. */
  readonly banMs?: number;
}

export interface LockOptions {
  /** The ids of players to let in though they have no place in the room now. Up to 1,024. */
  readonly except?: readonly string[];
}

export interface EndOptions<Announce = unknown> {
  /** What every player and spectator gets as `client.result`. */
  readonly announce?: Announce;
}

type Replace = (value: object) => unknown;

export function reportEffect(data: unknown, replace?: Replace): Emitted {
  return { to: SERVER_ID, json: `{"kind":"report","data":${wholeJson(data, "report", replace)}}` };
}

export function endEffect(result: unknown, options?: EndOptions, replace?: Replace): Emitted {
  const announce = options?.announce;
  const told = announce === undefined ? "" : `,"announce":${wholeJson(announce, "announce", replace)}`;
  return { to: SERVER_ID, json: `{"kind":"end","data":${wholeJson(result, "result", replace)}${told}}` };
}

export function lockEffect(options?: LockOptions): Emitted {
  const isOptions = options === undefined || (typeof options === "object" && !Array.isArray(options));
  const except: unknown = isOptions && (options?.except ?? []);
  if (Array.isArray(except) && except.length <= MAX_EXCEPTED && except.every((id) => typeof id === "string"))
    return { to: SERVER_ID, json: JSON.stringify({ kind: "lock", except }) };
  throw new TickworkError(
    "bad-lock",
    `lock takes nothing, or { except }: a list of up to ${MAX_EXCEPTED} players' ids.`,
  );
}

export function unlockEffect(): Emitted {
  return { to: SERVER_ID, json: '{"kind":"unlock"}' };
}

/** `peer` is an id, or a world's slot. */
export function kickEffect(peer: string | number, options?: KickOptions): Emitted {
  const checked = checkKick(typeof peer === "string" || Number.isInteger(peer), options);
  return { to: SERVER_ID, json: JSON.stringify({ kind: "kick", peer, ...checked }) };
}

/** The options as JSON can hold them. A long reason is cut, as it may quote a player. */
export function checkKick(isPlayer: boolean, { reason, banMs = 0 }: KickOptions = {}): KickOptions {
  if (isPlayer && typeof banMs === "number" && banMs >= 0 && typeof (reason ?? "") === "string")
    return { reason: reason?.slice(0, MAX_REASON_LENGTH), banMs: Math.min(banMs, Number.MAX_SAFE_INTEGER) };
  throw new TickworkError(
    "bad-emit",
    "kick needs a player, and optionally { banMs } of 0 or more and a { reason } that is text.",
  );
}

export function profileEffect(peer: string | number, data: unknown): Emitted {
  if (typeof peer !== "string" && !Number.isInteger(peer))
    throw new TickworkError("bad-emit", "saveProfile needs a player first, and then the whole record.");
  return { to: SERVER_ID, json: JSON.stringify({ kind: "profile", peer, json: profileJson(data) }) };
}

/** A profile as it is stored. Throws if it is not plain data, or is too large. */
export function profileJson(data: unknown): string {
  if (data === undefined)
    throw new TickworkError("bad-profile", "A profile cannot be saved as undefined. Give the whole record.");
  const json = toJson(data, "profile");
  const bytes = 3 * json.length > MAX_PROFILE_BYTES ? new TextEncoder().encode(json).length : 0;
  if (bytes <= MAX_PROFILE_BYTES) return json;
  throw new TickworkError(
    "profile-too-large",
    `A profile of ${bytes} bytes is over the limit of ${MAX_PROFILE_BYTES}. Keep what grows in a database of your own.`,
  );
}

export function effectsIn(emitted: readonly Emitted[]): Effect[] {
  return emitted.filter(({ to }) => to === SERVER_ID).map(({ json }) => JSON.parse(json));
}
