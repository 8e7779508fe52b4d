import { randomInt } from "node:crypto";

/** No vowels, so that no code spells a word, and nothing that reads as another character. */
const ALPHABET = "23456789BCDFGHJKMNPQRSTVWXZ";
const CODE = new RegExp(`^([${ALPHABET}]{4})([${ALPHABET}]{4})$`);
const MATCH_KEY = new RegExp(`^match-[${ALPHABET}]{20}$`);

/** Such as `K7QM-2XWD`: 38 bits, which is enough only because wrong guesses are counted. */
export function newCode(): string {
  return `${randomText(4)}-${randomText(4)}`;
}

/** For a room whose key nobody types: 95 bits. */
export function newMatchKey(): string {
  return `match-${randomText(20)}`;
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

function randomText(length: number): string {
  return Array.from({ length }, () => ALPHABET[randomInt(ALPHABET.length)]).join("");
}
