import type { Draws, Weighted } from "../draws.ts";
import type { Cluster, Machine } from "./cluster.ts";
import type { Operator } from "./operator.ts";

const DAY_MS = 24 * 60 * 60 * 1000;

/** What can go wrong with the nodes, the store and the hooks, and what an operator does meanwhile. */
export function faultsOf(
  cluster: Cluster,
  operator: Operator,
  { pick, below }: Draws,
): Weighted<() => unknown>[] {
  const { clock, store, hooks, machines, trace } = cluster;
  // On both sides of a lease, and of the silence after which a client gives a link up.
  const span = (): number => pick([100, 700, 2000, 4500, 6500]);
  /** Mostly one that has rooms. */
  const victim = (): Machine => {
    const writer = machines.find(({ process }) => process.trace.number === trace.changes.at(-1)?.process);
    return pick([...machines, writer, writer]) ?? machines[0];
  };
  const until = (...[kind, forMs, target]: Parameters<Cluster["inject"]>): number =>
    cluster.inject(kind, forMs, target).untilMs;
  const restart = (how: "stop" | "kill" | "power-cut"): void => cluster.restart(victim(), how, span());
  const goAway = (forMs: number): void => {
    store.awayUntilMs = Math.max(store.awayUntilMs, until("store-away", forMs));
  };
  const partition = (): void => {
    const { process } = victim();
    const untilMs = until("partition", span(), { process: process.trace.number });
    process.partitionedUntilMs = Math.max(process.partitionedUntilMs, untilMs);
  };
  const pause = (): void => {
    const { process } = victim();
    process.pause();
    cluster.inject("pause", span(), { process: process.trace.number }, () => process.resume());
  };
  /** These faults change what the store holds, so they come one at a time. */
  const isStoreBusy = (): boolean =>
    trace.faults.some(({ kind, untilMs }) => /forgets|emptied|full/.test(kind) && untilMs >= clock.now());
  /** Only a cluster's store is on another machine, where it can lose data while the nodes run on. */
  const forget = (isEmptied: boolean, afterMs: number): void => {
    if (!trace.settings.isCluster || isStoreBusy()) return;
    const lose = store.markForLoss(isEmptied);
    cluster.inject(isEmptied ? "store-emptied" : "store-forgets", afterMs, {}, () => {
      lose();
      goAway(pick([0, 0, 300, 4000]));
    });
  };
  /** The claims of a hand-over are lost, and not every node is back at once. */
  const forgetClaims = (): void => {
    restart("stop");
    clock.setTimer(pick([0, 40, 100]), () => forget(false, 900));
    clock.setTimer(900, partition);
  };
  const fill = (): void => {
    if (isStoreBusy()) return;
    const fault = cluster.inject("store-full", pick([span(), Infinity]));
    store.fullUntilMs = fault.untilMs;
    if (fault.untilMs < Infinity) return;
    store.fill(pick([8 * DAY_MS, DAY_MS]), () => {
      fault.untilMs = clock.now();
    });
  };
  return [
    [3, () => restart("kill")],
    [1, () => restart("power-cut")],
    [3, () => restart("stop")],
    [5, pause],
    [2, partition],
    [3, () => (store.flakyUntilMs = Math.max(store.flakyUntilMs, until("store-flaky", span())))],
    [2, () => goAway(span())],
    [1, fill],
    [2, () => forget(false, 200 + below(800))],
    [2, forgetClaims],
    [2, () => forget(true, 0)],
    [2, () => (hooks.throwUntilMs = Math.max(hooks.throwUntilMs, until("hooks-throw", span())))],
    [2, () => (hooks.hangUntilMs = Math.max(hooks.hangUntilMs, until("hooks-hang", span())))],
    [4, () => operator.deploy()],
    [1, () => operator.deploy(true)],
    [3, () => operator.rollBack()],
    [3, () => operator.advance()],
  ];
}
