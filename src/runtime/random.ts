import { bytesToHex } from "@noble/hashes/utils.js";

/** The source of ids, keys and seeds. On a real server nobody may be able to guess it. */
export type RandomBytes = (count: number) => Uint8Array;

/** 96 bits, as 24 letters and digits. */
export function randomId(random: RandomBytes): string {
  return bytesToHex(random(12));
}
