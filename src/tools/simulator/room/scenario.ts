import type { JoinOptions, NetworkConditions } from "../../testing/index.ts";
import { Draws, type Weighted } from "../draws.ts";
import type { Bot } from "./bot.ts";
import type { SampleGame } from "./games.ts";
import { ObservedMatch } from "./observed-match.ts";
import { AIMING, POISON, SLOW, STICKY, TICK_RATE } from "./rules.ts";
import type { Trace } from "./trace.ts";

const MODES = ["follow", "predict", "rollback"] as const;
const ACTS = 90;
const CALM: NetworkConditions = { latencyMs: 40 };
const CALM_TICKS = 5 * TICK_RATE;

/** Which game and sync a seed plays. Any fifteen seeds in a row cover them all. */
export function settingsOf(
  seed: number,
  games: readonly SampleGame[],
): { game: SampleGame; mode: (typeof MODES)[number] } {
  const game = games[seed % games.length];
  const mode = MODES[seed % MODES.length];
  // Rollback cannot hide anything.
  return { game, mode: game.hashFor && mode === "rollback" ? "predict" : mode };
}

/** Plays the random troubles that a seed stands for, and then a calm. */
export async function playScenario(seed: number, games: readonly SampleGame[]): Promise<Trace> {
  const draws = new Draws(seed, "scenario");
  const { below, pick } = draws;
  const network = (): NetworkConditions => ({
    latencyMs: pick([0, 5, 30, 75, 150, 300]),
    jitterMs: pick([0, 0, 10, 30, 80]),
    loss: pick([0, 0, 0, 0.02, 0.1, 0.2]),
    duplication: pick([0, 0, 0, 0.2]),
    reordering: pick([0, 0, 0, 0.2]),
    datagrams: pick([undefined, undefined, undefined, false]),
  });
  const newcomer = (): JoinOptions => ({ network: network(), clockRate: pick([1, 1, 0.99, 1.01, 1.03]) });
  const { game, mode } = settingsOf(seed, games);
  const observed = new ObservedMatch(game, mode, seed, pick([1500, 4000, 10_000]), pick([1, 3, Infinity]));

  const allActs: Weighted<(bot: Bot) => unknown>[] = [
    [20, (bot) => bot.walk(below(19) - 9)],
    [20, (bot) => bot.note()],
    [2, (bot) => Array.from({ length: 2 + below(14) }, () => bot.note())],
    [1, (bot) => bot.badNote(POISON)],
    [1, (bot) => [bot.note(), bot.badNote(POISON), bot.note()]],
    [1, (bot) => [bot.note(), bot.badNote(SLOW), bot.note()]],
    [1, (bot) => bot.walk(SLOW)],
    [3, (bot) => bot.walk(AIMING)],
    [1, (bot) => bot.walk(STICKY)],
    [1, (bot) => leaveSticky(observed, bot)],
    [1, (bot) => bot.walk(POISON)],
    [5, () => observed.join(newcomer())],
    [2, (bot) => bot.leave()],
    [2, (bot) => reloadBot(observed, bot, newcomer())],
    [3, (bot) => bot.drop()],
    [3, (bot) => bot.stall()],
    [2, (bot) => observed.match.hide(bot.client, pick([120, 1000, 60_000]))],
    [8, (bot) => bot.restore()],
    [3, (bot) => bot.restore(network())],
    [1, () => observed.reload()],
    [1, () => observed.run(2 * TICK_RATE + below(5 * TICK_RATE))],
  ];
  const acts = draws.swarm(allActs);

  await observed.join(newcomer());
  for (let left = ACTS; left > 0; left--) {
    const bots = observed.openBots;
    await (bots.length === 0 ? observed.join(newcomer()) : pick(acts)?.(pick(bots)));
    await observed.run(pick([0, 0, 1, 1, 2, 3, 8]));
  }
  await calmDown(observed);
  return observed.finish();
}

function reloadBot(observed: ObservedMatch, bot: Bot, options: JoinOptions): Promise<void> {
  bot.vanish();
  return observed.join({ ...options, as: bot.client });
}

async function leaveSticky(observed: ObservedMatch, bot: Bot): Promise<void> {
  bot.walk(STICKY);
  await observed.run(TICK_RATE / 2);
  if (bot.isOpen) bot.leave();
}

async function calmDown(observed: ObservedMatch): Promise<void> {
  for (const bot of observed.openBots) bot.restore(CALM);
  await observed.advance(CALM_TICKS);
  if (observed.isFirstVersion && observed.match.faults.some(({ code }) => code === "leave-kept")) {
    observed.reload();
    await observed.advance(CALM_TICKS);
  }
  // The server lets go of a culprit's held input. Everyone else's must have survived by itself.
  const culprits = new Set(observed.match.faults.map(({ sender }) => sender));
  for (const bot of observed.openBots)
    if (culprits.has(bot.client.id) || bot.wantedDx === AIMING) bot.walk(1);
  await observed.advance(TICK_RATE);
}
