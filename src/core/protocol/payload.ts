import { parseJson } from "../codec/byte-reader.ts";
import { wholeJson } from "../simulation/event-json.ts";
import type { SendLimits } from "./limits.ts";
import { Refusal } from "./refusal.ts";

const encoder = new TextEncoder();
const decoder = new TextDecoder();

/** An input or event as it travels. Typed arrays become plain ones, and `undefined` becomes `null`. */
export function encodePayload(value: unknown): Uint8Array {
  const json = JSON.stringify(value, (_key, part: unknown) => untyped(part));
  return encoder.encode(json ?? "null");
}

/** The data that enters the log. The sender reads its own payloads this way too, so both ends agree. */
export function decodePayload(json: Uint8Array, limits: SendLimits): unknown {
  if (json.length > limits.messageBytes) {
    throw new Refusal(
      "message-too-large",
      `A message of ${json.length} bytes is over the limit of ${limits.messageBytes}. Send less, or raise limits.messageBytes.`,
    );
  }
  return settle(parseJson(decoder.decode(json)), 0, limits.messageDepth);
}

/** What a value would be if a client had sent it: plain, and within the limits. Errors call it `label`. */
export function asPayload(value: unknown, label: string, limits: SendLimits): unknown {
  return decodePayload(encoder.encode(wholeJson(value, label, untyped)), limits);
}

function untyped(part: unknown): unknown {
  return ArrayBuffer.isView(part) ? Array.from(part as Uint8Array) : part;
}

/** JSON can spell -0 and 1e999, which would not survive being written again. */
function settle(value: unknown, depth: number, maxDepth: number): unknown {
  if (typeof value === "number") return Number.isFinite(value) ? value + 0 : null;
  if (typeof value !== "object" || value === null) return value;
  if (depth >= maxDepth) {
    throw new Refusal(
      "message-too-deep",
      `A message is nested more than ${maxDepth} deep. Flatten it, or raise limits.messageDepth.`,
    );
  }
  const parts = value as Record<string, unknown>;
  // Each key is an own property already, so writing to `__proto__` sets data and no prototype.
  for (const key of Object.keys(parts)) parts[key] = settle(parts[key], depth + 1, maxDepth);
  return value;
}
