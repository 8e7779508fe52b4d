import { sha256 } from "@noble/hashes/sha2.js";

/** A guest's id is a one-way function of its secret, so no table of ids is kept, and none can be lost. */
export function peerIdOf(secret: string): string {
  const digest = btoa(String.fromCharCode(...sha256(new TextEncoder().encode(`tickwork peer ${secret}`))));
  // Starting with a letter keeps ids from reading as array indices, which would reorder records keyed by them.
  return `p${digest.slice(0, 13).replaceAll("+", "-").replaceAll("/", "_")}`;
}
