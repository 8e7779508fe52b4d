import { TickworkError } from "../../core/errors.ts";

const CLOCK =
  "reads the clock, which differs on every machine. Use ctx.time or ctx.tick (in a system, its tick), or ctx.now for the date.";
const RANDOM = "differs on every machine. Use ctx.random() (in a system, inject PRNG).";
const TIMER =
  "runs outside any tick. Keep the due tick in state and compare it with ctx.tick, or call ctx.setTimer.";
const OUTSIDE =
  "reaches outside the game, which a replay cannot repeat. Send data in as an event, and out with ctx.emit().";
const HOST =
  "belongs to one machine, and game code runs on many. Use state, inputs and ctx, or import a constant.";
const COLLECTOR = "depends on when garbage is collected. Keep ids in state instead.";
const LOCALE =
  "depends on the machine's clock and locale. Keep numbers, such as ctx.time, in state and format them in the page.";

/** What to say of a `Date` call whose result depends on where the machine is. */
export const TIME_ZONE = "depends on the machine's time zone. Use the UTC form, or count in ctx.time.";

/** Globals that are there to be named, as `const now = Date.now` does, and throw when called. */
const FORBIDDEN_TO_CALL: Readonly<Record<string, string>> = {
  Date: CLOCK,
  performance: CLOCK,
  Temporal: CLOCK,
  Intl: LOCALE,
  crypto: RANDOM,
  setTimeout: TIMER,
  setInterval: TIMER,
  setImmediate: TIMER,
  clearTimeout: TIMER,
  clearInterval: TIMER,
  clearImmediate: TIMER,
  queueMicrotask: TIMER,
  requestAnimationFrame: TIMER,
  requestIdleCallback: TIMER,
  fetch: OUTSIDE,
  XMLHttpRequest: OUTSIDE,
  WebSocket: OUTSIDE,
  WebTransport: OUTSIDE,
  EventSource: OUTSIDE,
  BroadcastChannel: OUTSIDE,
  MessageChannel: OUTSIDE,
  Worker: OUTSIDE,
  postMessage: OUTSIDE,
  WeakRef: COLLECTOR,
  FinalizationRegistry: COLLECTOR,
};

/** Globals that describe a host. Reading any member throws, and `globalThis` lacks them. */
const FORBIDDEN_TO_READ: Readonly<Record<string, string>> = {
  process: HOST,
  document: HOST,
  navigator: HOST,
  location: HOST,
  Deno: HOST,
  Bun: HOST,
  Buffer: "exists only in Node. Use Uint8Array, TextEncoder and TextDecoder.",
  localStorage: OUTSIDE,
  sessionStorage: OUTSIDE,
  indexedDB: OUTSIDE,
};

export const CALL_FORBIDDEN_GLOBALS: readonly string[] = Object.keys(FORBIDDEN_TO_CALL);
export const READ_FORBIDDEN_GLOBALS: readonly string[] = Object.keys(FORBIDDEN_TO_READ);

/** Why a global or a member of one, such as `Date.now`, is forbidden, and what replaces it. */
export function objectionTo(path: string): string | undefined {
  if (path === "Math.random") return RANDOM;
  const [name] = path.split(".");
  if (Object.hasOwn(FORBIDDEN_TO_CALL, name)) return FORBIDDEN_TO_CALL[name];
  return Object.hasOwn(FORBIDDEN_TO_READ, name) ? FORBIDDEN_TO_READ[name] : undefined;
}

/** The error for a use of `path`; `written` is how to show that use. */
export function forbidden(path: string, written: string, objection = objectionTo(path)): TickworkError {
  return new TickworkError("forbidden-api", `${written} is forbidden in game code: it ${objection}`);
}

/** Whether this, or whatever caused it, is a use of a forbidden API: the game's fault, never a player's. */
export function isForbiddenUse(thrown: unknown): boolean {
  const seen = new Set<Error>();
  for (let error = thrown; error instanceof Error && !seen.has(error); error = error.cause) {
    if (error instanceof TickworkError && error.code === "forbidden-api") return true;
    seen.add(error);
  }
  return false;
}
