import { createHash } from "node:crypto";
import type { Seed } from "../simulation/game.ts";

/** A seed of its own for each purpose, from the one that a test names. */
export function deriveSeed(seed: number | string, purpose: string): Seed {
  return new Uint8Array(createHash("sha256").update(`${purpose} ${seed}`).digest().subarray(0, 16));
}
