import { withCpuLimit } from "../../adapters/node/cpu-limit.ts";
import { TickworkError } from "../../core/errors.ts";
import { KeyedRandom } from "../../core/math/keyed-random.ts";
import type { Entry } from "../../core/simulation/frame.ts";
import { DEFAULT_OPENING, type Game, type Seed } from "../../core/simulation/game.ts";
import { PLAYER_JOINED } from "../../game/world/schema/schema.ts";
import type { WorldGame } from "../../game/world/world-game.ts";
import type { GameUnderTest } from "./game-under-test.ts";
import type { MessageSource } from "./messages.ts";
import { STALL_MS, TICK_STEPS } from "./trial.ts";
import type { Problem } from "./verdict.ts";

const ID = "player-1";
const OTHER_ID = "player-2";
const MADE_UP_ACCOUNTS = 12;
const NEEDS_ACCOUNT = "If it needs `join.data`, note that a guest has none: an `authenticate` hook gives it.";

/** Who may join. */
export interface Joiners {
  /** Whether a join may come with an account's data. */
  readonly hasAccounts: boolean;
  /** Data in the shapes that a room's code looks for. */
  readonly messages: MessageSource;
}

/**
 * For a game that let no made-up player in: why it could let in no real one either. A join that may only have
 * lacked a roster, or the right data of an account, is no problem.
 */
export function findJoinProblem(subject: GameUnderTest, seed: Seed, joiners: Joiners): Problem | undefined {
  const game = subject.open();
  const accounts = joiners.hasAccounts ? madeUpAccounts(game, joiners.messages) : [];
  const failures: unknown[] = [];
  for (const data of [undefined, ...accounts]) {
    const failure = tryJoin(subject, seed, data, false);
    if (!failure || !tryJoin(subject, seed, data, true)) return undefined;
    failures.push(failure.thrown);
  }
  const [problem, ...others] = failures.map((thrown) =>
    subject.problemFrom(thrown, "Every join throws, so nobody could play: "),
  );
  if (others.some(({ message, place }) => message !== problem.message || place !== problem.place))
    return undefined;
  if (!readsData(subject, game, seed)) return problem;
  if (!joiners.hasAccounts)
    return { ...problem, message: `${problem.message.replace(/\.?$/, ".")} ${NEEDS_ACCOUNT}` };
  // An error of the game's own making may be its way to turn down an account that is not real.
  const isSlip = [TypeError, ReferenceError, TickworkError].some(
    (kind) => rootCause(failures[0]) instanceof kind,
  );
  return isSlip ? problem : undefined;
}

/** Whether a guest who has joined can never leave, alone or not, on a roster or not. */
export function findLeaveProblem(subject: GameUnderTest, seed: Seed, joiners: Joiners): Problem | undefined {
  let thrown: unknown;
  for (const isOnRoster of [false, true]) {
    for (const ids of [[ID], [ID, OTHER_ID]]) {
      const joins = ids.map((id): Entry[] => [{ kind: "join", id }]);
      const play = (...last: Entry[]) => tryTicks(subject, seed, undefined, isOnRoster, [...joins, [], last]);
      if (play()) continue;
      const failure = play({ kind: "leave", id: ID, reason: "left" });
      if (!failure) return undefined;
      ({ thrown } = failure);
    }
  }
  // The leave may need what an account's data would have put in the state.
  if (thrown === undefined || (joiners.hasAccounts && readsData(subject, subject.open(), seed)))
    return undefined;
  return subject.problemFrom(thrown, "Every leave throws, so rooms would fill up: ");
}

/** What the first join of a new room throws, if anything. */
function tryJoin(
  subject: GameUnderTest,
  seed: Seed,
  data: unknown,
  isOnRoster: boolean,
  game = subject.open(),
): { thrown: unknown } | undefined {
  return tryTicks(subject, seed, data, isOnRoster, [[{ kind: "join", id: ID, data }]], game);
}

function tryTicks(
  subject: GameUnderTest,
  seed: Seed,
  data: unknown,
  isOnRoster: boolean,
  ticks: readonly (readonly Entry[])[],
  game = subject.open(),
): { thrown: unknown } | undefined {
  const roster = isOnRoster ? [ID, OTHER_ID].map((id, team) => ({ id, team, data })) : [];
  return withCpuLimit((limit) => {
    let failure: { thrown: unknown } | undefined;
    subject.counter.allow(TICK_STEPS * ticks.length);
    try {
      limit(STALL_MS, () => {
        const simulation = game.create(seed, { ...DEFAULT_OPENING, roster });
        try {
          for (const [tick, entries] of ticks.entries()) simulation.step({ tick, entries, skipped: false });
        } finally {
          simulation.dispose();
        }
      });
    } catch (thrown) {
      failure = { thrown };
    }
    return failure;
  });
}

/** Whether a join looks at its data, before it throws if it does. */
function readsData(subject: GameUnderTest, game: Game, seed: Seed): boolean {
  if (game.settings.kind === "world") return accountFields(game).length > 0;
  let isRead = false;
  const spy = new Proxy(
    {},
    {
      get: (_, trap) => {
        isRead = true;
        return Reflect.get(Reflect, trap);
      },
    },
  );
  const watched = subject.openWithTick(subject.openRealm(), (room, state, inputs, ctx) =>
    room.tick(
      state,
      inputs.map((input) => (input.kind === "reply" ? input : { ...input, data: new Proxy({}, spy) })),
      ctx,
    ),
  );
  tryJoin(subject, seed, undefined, false, watched);
  return isRead;
}

function madeUpAccounts(game: Game, messages: MessageSource): unknown[] {
  const draws = new KeyedRandom(new Uint8Array(16));
  return Array.from({ length: MADE_UP_ACCOUNTS }, (_, at) =>
    game.settings.kind === "room"
      ? messages(() => draws.next())?.data
      : Object.fromEntries(accountFields(game).map(({ name, length }) => [name, length ? "a" : at + 1])),
  );
}

/** The fields of a world's `PlayerJoined` that an account's data fills. */
function accountFields(game: Game): readonly { name: string; length?: number }[] {
  const fields = (game as WorldGame<unknown>).registry.find(PLAYER_JOINED)?.fields ?? [];
  return fields.filter(({ name }) => name !== "slot" && name !== "playerId");
}

function rootCause(thrown: unknown): unknown {
  return thrown instanceof TickworkError && thrown.cause !== undefined ? thrown.cause : thrown;
}
