import { sha256 } from "@noble/hashes/sha2.js";
import type { Seed } from "../../core/simulation/game.ts";

/** A seed of its own for each purpose, from the one that a test names. */
export function deriveSeed(seed: number | string, purpose: string): Seed {
  return sha256(new TextEncoder().encode(`${purpose} ${seed}`)).slice(0, 16);
}
