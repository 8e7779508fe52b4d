import { TickworkError } from "../errors.ts";
import type { GameOverrides, GameSettings, SyncMode } from "./game.ts";
import { suggestName } from "./nearest-name.ts";

/** A game's definition before it has been checked. */
export type Members = Readonly<Record<string, unknown>>;

/** The members that `readSettings` and `readPrecision` read, in rooms and worlds alike. */
export const SHARED_MEMBERS: readonly string[] = [
  "tickRate",
  "sendRate",
  "sync",
  "predict",
  "inputDelayTicks",
  "precision",
  "history",
  "maxRewindMs",
  "spectatorDelayMs",
  "mayFollow",
];

/** What differs between the kinds of game. */
interface KindOfGame {
  readonly kind: GameSettings["kind"];
  readonly defaultSync: SyncMode;
  readonly maxPeers: number;
  /** The members that hide state from players, which rollback cannot do. */
  readonly hidingMembers: readonly string[];
}

const MAX_TICK_RATE = 1000;
const MAX_INPUT_DELAY_TICKS = 60;
const MAX_SPECTATOR_DELAY_MS = 600_000;
const REWIND_MS = { usual: 500, most: 2000 };

/** What is thrown for a definition that cannot be loaded. */
export function badGame(message: string): TickworkError<"bad-game"> {
  return new TickworkError("bad-game", message);
}

/** Refuses the first member that is not in `known`, naming the nearest that is. */
export function refuseUnknownMembers(members: Members, known: readonly string[], owner: string): void {
  for (const name of Object.keys(members)) {
    if (!known.includes(name)) {
      throw badGame(`\`${name}\` is not a member of a ${owner}. ${suggestName(name, known)}`);
    }
  }
}

/** A member that is absent or a whole number from `min` to `max`. */
export function readInteger(members: Members, name: string, min: number, max: number): number | undefined {
  const value = members[name];
  if (value === undefined) return undefined;
  if (typeof value === "number" && Number.isInteger(value) && value >= min && value <= max) return value;
  throw wrongValue(name, value, `a whole number from ${min} to ${max}`);
}

/** Refuses a member that is present and is not a function. */
export function checkFunction(members: Members, name: string): void {
  const value = members[name];
  if (value !== undefined && typeof value !== "function") throw wrongValue(name, value, "a function");
}

/** Checks the shared members and their combinations, applies the overrides and fills in defaults. */
export function readSettings(
  members: Members,
  game: KindOfGame,
  overrides: GameOverrides = {},
): GameSettings {
  const sync = overrides.sync ?? members.sync ?? game.defaultSync;
  if (sync !== "state" && sync !== "rollback") throw wrongValue("sync", sync, '"state" or "rollback"');
  const predict = overrides.predict ?? members.predict ?? false;
  if (typeof predict !== "boolean") throw wrongValue("predict", predict, "true or false");
  const hiding = game.hidingMembers.find((name) => members[name] !== undefined);
  if (sync === "rollback" && hiding !== undefined) {
    throw badGame(
      `\`${hiding}\` cannot hide anything under rollback, where every client computes the whole state. ` +
        `Set \`sync: "state"\`, or remove \`${hiding}\`.`,
    );
  }
  const tickRate = readRate(members, "tickRate", MAX_TICK_RATE, `${MAX_TICK_RATE}`) ?? 60;
  const sendRate = readRate(members, "sendRate", tickRate, `\`tickRate\` (${tickRate})`) ?? tickRate;
  const inputDelayTicks = readInteger(members, "inputDelayTicks", 0, MAX_INPUT_DELAY_TICKS);
  const maxRewindMs = readInteger(members, "maxRewindMs", 0, REWIND_MS.most) ?? REWIND_MS.usual;
  const spectatorDelayMs = readInteger(members, "spectatorDelayMs", 0, MAX_SPECTATOR_DELAY_MS) ?? 0;
  checkFunction(members, "mayFollow");
  return {
    kind: game.kind,
    sync,
    tickRate,
    sendRate,
    maxPeers: game.maxPeers,
    // Members that only tune the other mode are left idle, so that `sync` stays a one-line change.
    predict: predict && sync === "state",
    ...(inputDelayTicks !== undefined && { inputDelayTicks }),
    ...(members.history !== undefined && { maxRewindMs }),
    ...(spectatorDelayMs > 0 && { spectatorDelayMs }),
    ...(members.mayFollow !== undefined && { isFollowable: true }),
  };
}

/** The `precision` member as pairs of a path and its step. What a path means is up to the kind of game. */
export function readPrecision(members: Members): [path: string, step: number][] {
  const { precision = {} } = members;
  if (typeof precision !== "object" || precision === null || Array.isArray(precision)) {
    throw wrongValue("precision", precision, "an object that gives a step for each path");
  }
  return Object.entries(precision).map(([path, step]) => {
    if (typeof step === "number" && step > 0 && Number.isFinite(step + 1 / step)) return [path, step];
    throw wrongValue(`precision["${path}"]`, step, "a step above 0, such as 1 / 64");
  });
}

function readRate(members: Members, name: string, max: number, maxText: string): number | undefined {
  const value = members[name];
  if (value === undefined || (typeof value === "number" && value > 0 && value <= max)) return value;
  throw wrongValue(name, value, `a number of times a second, above 0 and at most ${maxText}`);
}

function wrongValue(name: string, value: unknown, wanted: string): TickworkError {
  return badGame(`\`${name}\` is ${describe(value)}; it must be ${wanted}.`);
}

function describe(value: unknown): string {
  if (typeof value === "function") return "a function";
  if (typeof value === "object" && value !== null) return Array.isArray(value) ? "an array" : "an object";
  return typeof value === "string" ? JSON.stringify(value) : String(value);
}
