import { TickworkError } from "../errors.ts";
import { wholeJson } from "./event-json.ts";

const MAX_LISTING_BYTES = 1024;

/** A room's status as it is listed. Throws if it is too large. */
export function listingJson(status: unknown, replace?: (value: object) => unknown): string | undefined {
  if (status === undefined) return undefined;
  const json = wholeJson(status, "listing", replace);
  const bytes = new TextEncoder().encode(json).length;
  if (bytes <= MAX_LISTING_BYTES) return json;
  throw new TickworkError(
    "listing-too-large",
    `\`listing\` returned ${bytes} bytes of JSON, and the limit is ${MAX_LISTING_BYTES}. Return only what a lobby shows.`,
  );
}
