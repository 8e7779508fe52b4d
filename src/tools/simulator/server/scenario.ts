import { NEVER_MS } from "../../../runtime/runner/room-lifecycle.ts";
import { Draws } from "../draws.ts";
import { Cluster } from "./cluster.ts";
import { faultsOf } from "./faults.ts";
import type { Sabotage } from "./faulty-store.ts";
import type { SampleGame } from "./games.ts";
import { Lobby } from "./lobby.ts";
import { Operator } from "./operator.ts";
import { Players } from "./players.ts";
import type { Settings, Trace } from "./trace.ts";
import { workerFaultsOf } from "./worker-faults.ts";

const STEPS = 60;
/** Once the faults are over, each kind of recovery has this long. It is a few times the slowest timeout's length. */
const RECOVERY_MS = 40_000;

/** What a seed is played with. Any three in a row cover the syncs, and one in seven has physics. */
export function settingsOf(seed: number): Settings {
  const { pick } = new Draws(seed, "settings");
  const nodes = pick([1, 2, 2, 3]);
  return {
    kind: seed % 7 === 6 ? "world" : "room",
    mode: (["follow", "predict", "rollback"] as const)[seed % 3],
    nodes,
    isCluster: nodes > 1 || pick([true, false]),
    hasProfiles: seed % 3 !== 2 && seed % 5 !== 0,
    graceMs: pick([4000, 10_000]),
    onDeploy: pick(["migrate", "migrate", undefined] as const),
    workers: seed % 2 === 1 ? pick([1, 1, 2]) : 0,
    hasOneAddress: nodes > 1 && seed % 4 < 2,
  };
}

/** Plays the faults that a seed stands for, and then lets the cluster recover. */
export async function playScenario(
  seed: number,
  games: Record<SampleGame["kind"], SampleGame>,
  sabotage?: Sabotage,
): Promise<Trace> {
  const settings = settingsOf(seed);
  const draws = new Draws(seed, "scenario");
  const { pick } = draws;
  const cluster = new Cluster(seed, games[settings.kind], settings, sabotage);
  const { loop } = cluster;
  const operator = new Operator(cluster, draws);
  const players = new Players(cluster, draws);
  const faults = draws.swarm(faultsOf(cluster, operator, draws));
  const acts = draws.swarm(players.acts);
  const faultRate = pick([0.03, 0.08, 0.15, 0.25]);
  const workerFaults = workerFaultsOf(cluster, draws);
  const workerFaultRate = settings.workers > 0 ? pick([0.02, 0.1, 0.3]) : 0;

  await operator.install();
  await loop.runUntil(() => operator.isDone, RECOVERY_MS);
  const lobby = pick([true, false, false, false]) ? new Lobby(cluster) : undefined;
  for (let step = 0; step < STEPS; step++) {
    players.reloadOutdated();
    while (players.open.length < 2) players.join();
    if (draws.next() < faultRate) await pick(faults)?.();
    if (workerFaultRate > 0 && draws.next() < workerFaultRate) pick(workerFaults)();
    if (draws.next() < 0.5) pick(players.open).note();
    pick(acts)?.(pick(players.open));
    await loop.run(pick([0, 30, 100, 200, 400, 800]));
  }
  await recover(cluster, operator, players);
  await lobby?.settle(RECOVERY_MS);
  await wrapUp(cluster, players, draws);
  return cluster.finish();
}

/** Lets the faults run out, finishes the deploy, and sees whether each bot can play. */
async function recover({ loop, clock, trace }: Cluster, operator: Operator, players: Players): Promise<void> {
  await loop.runUntil(() => trace.faults.every(({ untilMs }) => untilMs < clock.now()), RECOVERY_MS);
  for (let left = trace.settings.nodes + 1; left > 0 && !operator.isDone; left--) {
    operator.advance();
    await loop.runUntil(() => trace.faults.every(({ untilMs }) => untilMs < clock.now()), RECOVERY_MS / 4);
  }
  const probes = new Map<unknown, number | undefined>();
  const hasEcho = ({ trace }: Players["open"][number]): boolean =>
    trace.heard.some(({ note }) => note === probes.get(trace));
  await loop.runUntil(() => {
    players.reloadOutdated();
    for (const bot of players.open) probes.set(bot.trace, probes.get(bot.trace) ?? bot.note());
    // A fault's last effect, such as a lease that has run out, may drop a bot after its echo.
    const waiting = players.open.filter((bot) => !hasEcho(bot) || bot.client.status === "reconnecting");
    // One may have nobody to be matched with.
    return waiting.length <= 1 && waiting.every(({ trace }) => trace.find === "queue" && !trace.key);
  }, RECOVERY_MS);
  for (const bot of players.open)
    bot.trace.settled = { atMs: clock.now(), status: bot.client.status, hasEcho: hasEcho(bot) };
}

/** Everyone goes, and the nodes get the time to run the last leaves and timers, and deliver the last reports. */
async function wrapUp(cluster: Cluster, players: Players, { pick }: Draws): Promise<void> {
  const { loop, store } = cluster;
  for (const bot of players.open) bot.leave(pick([false, false, false, true]));
  await loop.runUntil(() => {
    const { rooms, reports, mail } = store.memory.snapshot().tables;
    const isPlaying = [...rooms.rows.values()].some(({ wake_at }) => Number(wake_at ?? NEVER_MS) < NEVER_MS);
    // An emptied store knows nothing of the rooms that are yet to be written back.
    const hasPlayers = cluster.runtimes.some((runtime) =>
      runtime.rooms().some(({ status }) => status.isActive),
    );
    return !isPlaying && !hasPlayers && reports.rows.size + mail.rows.size === 0;
  }, 2 * RECOVERY_MS);
  // The store may have forgotten reports that are still on their way.
  await loop.run(1000);
}
