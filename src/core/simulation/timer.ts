import { TickworkError } from "../errors.ts";
import { type Emitted, SERVER_ID } from "./frame.ts";

const MAX_NAME_LENGTH = 200;

/** Sets a timer, or without `atMs` clears it. */
export interface TimerEffect {
  readonly kind: "timer";
  readonly name: string;
  readonly atMs?: number;
}

export function setTimerEffect(name: string, atMs: number, nowMs: number): Emitted {
  checkName("setTimer", name);
  // No deadline is decades past. 0 means "at once" either way.
  if (typeof atMs === "number" && atMs > 0 && atMs < nowMs / 10) {
    throw new TickworkError(
      "bad-timer",
      `setTimer(${JSON.stringify(name)}, ${atMs}) would fire at once: it takes a moment in milliseconds since 1970, and not a delay or a count of seconds. For a delay, pass now + ${atMs}, with ctx.now or match.now.`,
    );
  }
  if (Number.isFinite(atMs)) return { to: SERVER_ID, json: JSON.stringify({ kind: "timer", name, atMs }) };
  throw new TickworkError(
    "bad-timer",
    `setTimer(${JSON.stringify(name)}, atMs) needs a finite number of milliseconds since 1970, such as now + 5000; it got ${describe(atMs)}.`,
  );
}

export function clearTimerEffect(name: string): Emitted {
  checkName("clearTimer", name);
  return { to: SERVER_ID, json: JSON.stringify({ kind: "timer", name }) };
}

function checkName(method: string, name: unknown): void {
  if (typeof name === "string" && name.length <= MAX_NAME_LENGTH) return;
  const got = typeof name === "string" ? `${name.length} characters` : describe(name);
  throw new TickworkError(
    "bad-timer",
    `${method} needs a name first: text of up to ${MAX_NAME_LENGTH} characters. It got ${got}.`,
  );
}

function describe(value: unknown): string {
  if (value === undefined || value === null || typeof value === "number") return String(value);
  if (value instanceof Date) return "a Date, so pass its getTime()";
  return typeof value === "object" ? "an object" : `a ${typeof value}`;
}
