// A player can send anything, so nothing is used before it has passed through here.
import { NAME_LENGTH } from "./balance.ts";
import { type Command, clamp } from "./state.ts";

const within = (value: unknown, most: number): number =>
  typeof value === "number" ? clamp(value, -most, most) : 0;

export const readAim = (aim: unknown): number => within(aim, Math.PI);

export function readCommand(data: unknown): Command {
  const { moveX, moveY, aim, isFiring } = Object(data);
  return { moveX: within(moveX, 1), moveY: within(moveY, 1), aim: readAim(aim), isFiring: isFiring === true };
}

/** Leaves out what cannot be seen or would reorder other text, and marks that pile up. */
export function readName(name: unknown): string {
  const text = typeof name === "string" ? name.slice(0, 4 * NAME_LENGTH) : "";
  const visible = text.replace(/[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}]/gu, "").replace(/(\p{M}{2})\p{M}+/gu, "$1");
  return [...visible.trim()].slice(0, NAME_LENGTH).join("").trim() || "Rookie";
}
