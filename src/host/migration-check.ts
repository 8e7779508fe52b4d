import { builtInOf, partsOf } from "../core/codec/kinds.ts";
import { toJson } from "../core/codec/plain.ts";
import { TickworkError } from "../core/errors.ts";
import type { Game } from "../core/simulation/game.ts";
import { type Guard, isStoppage } from "./authority.ts";
import type { Host } from "./host.ts";
import { compareInits, keysLacking } from "./init-changes.ts";
import { failsInNewRoom, type TrialFailure, type TrialRoom, tryMigration } from "./migration-trial.ts";
import { type RecentPlay, recentPlayOf } from "./recent-play.ts";
import type { Sliced } from "./sliced.ts";

/** New code, and how to put what it throws into words. */
export interface Candidate {
  readonly game: Game;
  describe(thrown: unknown): string;
}

/** Why new code may not take a room over. The message says what to write. */
export class MigrationError extends TickworkError<"migration-failed"> {
  constructor(
    readonly stage: TrialFailure["stage"],
    message: string,
    cause: unknown,
  ) {
    super("migration-failed", message, { cause });
  }
}

/** A running room, to be tried. Without `recent`, its past is what its log has in memory. */
export function trialRoomOf(host: Host, recent: Iterable<RecentPlay> = recentPlayOf(host.log)): TrialRoom {
  const { log, seed, simulation, peers, roster } = host;
  const present = peers.filter(({ hasJoined, isSpectator }) => hasJoined && !isSpectator).map(({ id }) => id);
  const pending = { timers: roster.inbox.timers.rows ?? [], requests: roster.requests.all };
  return {
    game: log.game,
    seed,
    saved: simulation.save(),
    nextTick: log.nextTick,
    present,
    recent,
    ...pending,
  };
}

/** Throws a `MigrationError` if new code fails on a copy of a room where the old does not. `label` names the room. */
export function* checkMigration(
  room: TrialRoom,
  next: Candidate,
  guard: Guard,
  label = "the room",
): Sliced<void> {
  const failure = yield* tryMigration(room, next.game, guard);
  if (!failure) return;
  const { stage, given, thrown } = failure;
  const error = next.describe(thrown);
  const advice =
    stage === "schema" || stage === "migrate" ? "" : yield* adviseOn(failure, room, next.game, guard);
  const message =
    stage === "schema" || stage === "migrate" || stage === "shape"
      ? `The state of ${label} cannot be carried over: ${stage === "shape" ? advice : error}`
      : `On a copy of ${label}, the new code fails on ${given}, and the old code does not. ${advice} The error: ${error}`;
  throw new MigrationError(stage, message, thrown);
}

function* adviseOn(
  { thrown, entries = [] }: TrialFailure,
  room: TrialRoom,
  next: Game,
  guard: Guard,
): Sliced<string> {
  if (isStoppage(thrown))
    return "Mend the loop; if the old state is its cause, reshape that in `migrate(state)`.";
  if (next.settings.kind === "world") {
    return "A field that is new starts at 0: have the systems allow for that, or list it under `renamed` in the schema if it had another name.";
  }
  const { members, removed } = compareInits(room.game, next, room.seed, guard);
  const migrated = guard(() => next.migrate(room.seed, room.saved).state, { savedBytes: room.saved.length });
  const missing = keysLacking(migrated, members).slice(0, 8);
  const quote = (keys: readonly string[]): string => keys.map((key) => `\`${key}\``).join(", ");
  if (missing.length > 0) {
    const lacks = `\`init\` does not run again, so the state lacks ${quote(missing.map(([key]) => key))}.`;
    const old = [...removed, ...missing.map(([key]) => key)].filter((key) =>
      Object.hasOwn(Object(migrated), key),
    );
    // Filling in the first values would lose what the state holds under its old keys.
    if (old.length > 0)
      return `${lacks} Write \`migrate(state)\` to carry over what is in ${quote(old.slice(0, 8))}.`;
    const fills = missing.map(
      ([key, value]) => `${/^[a-z_$][\w$]*$/i.test(key) ? key : JSON.stringify(key)}: ${brief(value)}`,
    );
    return `${lacks} Supply that in \`migrate\`: \`migrate: (state) => ({ ${fills.join(", ")}, ...state })\`.`;
  }
  // A new room may pass only because it does not reach the bug, so that is no proof against the state.
  const fix =
    entries.length > 0 && (yield* failsInNewRoom(next, room.seed, entries, guard))
      ? "It fails on that in a new room too: have `tick` take it, or ignore it without throwing."
      : "Look for a bug in the new code.";
  return `${fix} If the old state is the cause, write \`migrate(state)\` to reshape it: \`init\` does not run again.`;
}

function brief(value: unknown): string {
  const name = builtInOf(value);
  if (name === "BigInt") return `${value}n`;
  if (name !== undefined) return `new ${name}(${partsOf(value).length === 0 ? "" : "…"})`;
  try {
    const json = toJson(value, "value");
    return json.length <= 40 ? json : "…";
  } catch {
    // It holds something that JSON would misstate.
    return "…";
  }
}
