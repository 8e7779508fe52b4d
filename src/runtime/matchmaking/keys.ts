import type { RandomBytes } from "../random.ts";

/** No vowels, so that no code spells a word, and nothing that reads as another character. */
const ALPHABET = "23456789BCDFGHJKMNPQRSTVWXZ";
const CODE = new RegExp(`^([${ALPHABET}]{4})([${ALPHABET}]{4})$`);
const MATCH_KEY = new RegExp(`^match-[${ALPHABET}]{20}$`);

/** Such as `K7QM-2XWD`: 38 bits, which is enough only because wrong guesses are counted. */
export function newCode(random: RandomBytes): string {
  return `${randomText(random, 4)}-${randomText(random, 4)}`;
}

/** For a room whose key nobody types: 95 bits. */
export function newMatchKey(random: RandomBytes): string {
  return `match-${randomText(random, 20)}`;
}

/** The code that a text stands for, in whatever case and with whatever spaces and dashes it was typed. */
export function codeIn(typed: string): string | undefined {
  const plain = typed.normalize("NFKC").replace(/[\s\p{Pd}]/gu, "");
  return CODE.exec(plain.toUpperCase())?.slice(1).join("-");
}

/** Whether a key is of the kind that matches and listed rooms get. */
export function isMatchKey(key: string): boolean {
  return MATCH_KEY.test(key);
}

/** Whether the server could have made this key. */
export function isServersKey(key: string): boolean {
  return isMatchKey(key) || codeIn(key) === key;
}

/** Each character is drawn from 32 bits, which leaves no bias that counts. */
function randomText(random: RandomBytes, length: number): string {
  const draws = new Uint32Array(Uint8Array.from(random(4 * length)).buffer);
  return Array.from(draws, (draw) => ALPHABET[draw % ALPHABET.length]).join("");
}
