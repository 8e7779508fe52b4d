import type { SimulatedWorker } from "../../../adapters/simulated/simulated-worker.ts";
import type { PlacedRoom } from "../../../runtime/runner/pool/pool-member.ts";
import { PoolRunner } from "../../../runtime/runner/pool/pool-runner.ts";
import type { Draws } from "../draws.ts";
import type { Cluster } from "./cluster.ts";
import type { FaultKind } from "./trace.ts";

const OVERLOAD_MS = 3000;

/** What can befall a worker, and what makes its pool move rooms. */
export function workerFaultsOf(cluster: Cluster, { pick }: Draws): (() => void)[] {
  /** Picks any room in memory, and its worker. */
  const strike = (
    kind: FaultKind,
    forMs: number,
    act: (worker: SimulatedWorker, room: PlacedRoom) => void,
  ): void => {
    const targets = cluster.machines.flatMap(({ process }) => {
      const runner = process.runtime?.services.runner;
      return [...(runner instanceof PoolRunner ? runner.pool.members : [])].flatMap(({ worker, rooms }) =>
        // A room that is alone has no reason to move.
        (kind === "room-move" && rooms.size < 2 ? [] : [...rooms.values()]).map((room) => ({
          process,
          worker,
          room,
        })),
      );
    });
    const target = pick(targets);
    if (!target) return;
    cluster.inject(kind, forMs, { process: target.process.trace.number });
    act(target.worker as SimulatedWorker, target.room);
  };
  const kill = (): void =>
    strike("worker-death", 0, (worker, { serial }) =>
      worker.kill({ cause: "it was killed", serial: pick([undefined, undefined, serial]) }),
    );
  const pause = (forMs = pick([30, 300, 2000, 4500])): void =>
    strike("worker-pause", forMs, (worker) => worker.pause(forMs));
  const slowRoom = (): void =>
    strike("room-move", 0, (worker, { name, id }) => {
      for (let turns = 3; turns > 0; turns--) worker.owner.notify(name, id, { kind: "slow", tookMs: 100 });
    });
  const overload = (): void =>
    strike("room-move", OVERLOAD_MS, (worker) => {
      worker.busy = 0.9;
      cluster.clock.setTimer(OVERLOAD_MS, () => (worker.busy = 0));
    });
  return [kill, kill, pause, slowRoom, slowRoom, overload];
}
