import { deriveSeed } from "../../adapters/simulated/seed.ts";
import { KeyedRandom } from "../../core/math/keyed-random.ts";
import type { JoinOptions, NetworkConditions } from "../testing/index.ts";
import { AIMING, POISON, SLOW, STICKY, TICK_RATE } from "./diary.ts";
import type { Page } from "./page.ts";
import { Stage } from "./stage.ts";
import type { Subject } from "./subjects.ts";
import type { Trace } from "./trace.ts";

const MODES = ["follow", "predict", "rollback"] as const;
const ACTS = 90;
const CALM: NetworkConditions = { latencyMs: 40 };
const CALM_TICKS = 5 * TICK_RATE;

/** Something that can happen, and how often beside the others. */
type Act = readonly [weight: number, perform: (page: Page) => unknown];

/** Which game and sync a seed plays. Any six seeds in a row cover them all. */
export function castOf(
  seed: number,
  subjects: readonly Subject[],
): { subject: Subject; mode: (typeof MODES)[number] } {
  return { subject: subjects[seed % subjects.length], mode: MODES[seed % MODES.length] };
}

/** Plays the random troubles that a seed stands for, and then a calm. */
export async function playScenario(seed: number, subjects: readonly Subject[]): Promise<Trace> {
  const draws = new KeyedRandom(deriveSeed(seed, "scenario"));
  const below = (limit: number): number => Math.floor(draws.next() * limit);
  const pick = <Item>(items: readonly Item[]): Item => items[below(items.length)];
  const network = (): NetworkConditions => ({
    latencyMs: pick([0, 5, 30, 75, 150, 300]),
    jitterMs: pick([0, 0, 10, 30, 80]),
    loss: pick([0, 0, 0, 0.02, 0.1, 0.2]),
    duplication: pick([0, 0, 0, 0.2]),
    reordering: pick([0, 0, 0, 0.2]),
    datagrams: pick([undefined, undefined, undefined, false]),
  });
  const newcomer = (): JoinOptions => ({ network: network(), clockRate: pick([1, 1, 0.99, 1.01, 1.03]) });
  const { subject, mode } = castOf(seed, subjects);
  const stage = new Stage(subject, mode, seed, pick([1500, 4000, 10_000]), pick([1, 3, Infinity]));

  const allActs: Act[] = [
    [20, (page) => page.walk(below(19) - 9)],
    [20, (page) => page.note()],
    [2, (page) => Array.from({ length: 2 + below(14) }, () => page.note())],
    [1, (page) => page.badNote(POISON)],
    [1, (page) => [page.note(), page.badNote(POISON), page.note()]],
    [1, (page) => [page.note(), page.badNote(SLOW), page.note()]],
    [1, (page) => page.walk(SLOW)],
    [3, (page) => page.walk(AIMING)],
    [1, (page) => page.walk(STICKY)],
    [1, (page) => leaveSticky(stage, page)],
    [1, (page) => page.walk(POISON)],
    [5, () => stage.join(newcomer())],
    [2, (page) => page.leave()],
    [2, (page) => reloadPage(stage, page, newcomer())],
    [3, (page) => page.drop()],
    [3, (page) => page.stall()],
    [2, (page) => stage.match.hide(page.client, pick([120, 1000, 60_000]))],
    [8, (page) => page.restore()],
    [3, (page) => page.restore(network())],
    [1, () => stage.reload()],
    [1, () => stage.run(2 * TICK_RATE + below(5 * TICK_RATE))],
  ];
  // Each seed stresses some troubles and leaves out others, which reaches corners that an even mix never would.
  const acts = allActs.flatMap(([weight, perform]) =>
    Array<Act[1]>(weight * pick([0, 1, 1, 1, 3])).fill(perform),
  );

  await stage.join(newcomer());
  for (let left = ACTS; left > 0; left--) {
    const pages = stage.openPages;
    await (pages.length === 0 ? stage.join(newcomer()) : pick(acts)?.(pick(pages)));
    await stage.run(pick([0, 0, 1, 1, 2, 3, 8]));
  }
  await calmDown(stage);
  return stage.finish();
}

function reloadPage(stage: Stage, page: Page, options: JoinOptions): Promise<void> {
  page.vanish();
  return stage.join({ ...options, as: page.client });
}

async function leaveSticky(stage: Stage, page: Page): Promise<void> {
  page.walk(STICKY);
  await stage.run(TICK_RATE / 2);
  if (page.isOpen) page.leave();
}

async function calmDown(stage: Stage): Promise<void> {
  for (const page of stage.openPages) page.restore(CALM);
  await stage.advance(CALM_TICKS);
  if (stage.isFirstVersion && stage.match.faults.some(({ code }) => code === "leave-kept")) {
    stage.reload();
    await stage.advance(CALM_TICKS);
  }
  // The server lets go of a culprit's held input. Everyone else's must have survived by itself.
  const culprits = new Set(stage.match.faults.map(({ sender }) => sender));
  for (const page of stage.openPages)
    if (culprits.has(page.client.id) || page.wantedDx === AIMING) page.walk(1);
  await stage.advance(TICK_RATE);
}
