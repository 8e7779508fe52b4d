import { toJson } from "../codec/plain.ts";
import { TickworkError } from "../errors.ts";
import { eventJson } from "./event-json.ts";
import { type Emitted, SERVER_ID } from "./frame.ts";

/** What a tick asks of the server. It travels as an event addressed to the server, so a failed tick asks nothing. */
export type Effect =
  | { readonly kind: "report" | "end"; readonly data: unknown }
  | { readonly kind: "kick"; readonly peer: string | number; readonly banMs: number };

export interface KickOptions {
  /** How long the player is kept out of this room. Default 0. */
  readonly banMs?: number;
}

export function outputEffect(
  kind: "report" | "end",
  data: unknown,
  replace?: (value: object) => unknown,
): Emitted {
  return {
    to: SERVER_ID,
    json: `{"kind":"${kind}","data":${eventJson(data, kind === "end" ? "result" : "report", replace)}}`,
  };
}

/** `peer` is an id, or a world's slot. */
export function kickEffect(peer: string | number, { banMs = 0 }: KickOptions = {}): Emitted {
  if (!(typeof peer === "string" || Number.isInteger(peer)) || !(typeof banMs === "number" && banMs >= 0)) {
    throw new TickworkError("bad-emit", "kick needs a player, and optionally { banMs } of 0 or more.");
  }
  return { to: SERVER_ID, json: toJson({ kind: "kick", peer, banMs }, "kick") };
}

export function effectsIn(emitted: readonly Emitted[]): Effect[] {
  return emitted.filter(({ to }) => to === SERVER_ID).map(({ json }) => JSON.parse(json));
}
