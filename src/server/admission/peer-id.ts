import { createHash } from "node:crypto";

/** A guest's id is a one-way function of its secret, so no table of ids is kept, and none can be lost. */
export function peerIdOf(secret: string): string {
  // Starting with a letter keeps ids from reading as array indices, which would reorder records keyed by them.
  return `p${createHash("sha256").update(`tickwork peer ${secret}`).digest("base64url").slice(0, 13)}`;
}
