import type { Draws } from "../draws.ts";
import type { Cluster, Machine, Release } from "./cluster.ts";

/** Deploys and rolls back as the docs say to, one machine at a time and in any order. */
export class Operator {
  readonly #cluster: Cluster;
  readonly #draws: Draws;
  #target!: Release;
  #versions = 0;

  constructor(cluster: Cluster, draws: Draws) {
    this.#cluster = cluster;
    this.#draws = draws;
  }

  /** Whether every machine is up, with the latest release. */
  get isDone(): boolean {
    return this.#cluster.machines.every(
      ({ process, running }) => process.runtime && running === this.#target,
    );
  }

  async install(): Promise<void> {
    await this.#build(false);
    for (let left = this.#cluster.trace.settings.nodes; left > 0; left--)
      this.#cluster.addMachine(this.#target);
  }

  /** Starts to roll out new code, whether or not the last has reached every machine. */
  async deploy(isIncompatible = false): Promise<void> {
    if (!this.#mayDeploy) return;
    await this.#build(isIncompatible);
    this.advance();
  }

  /** Starts to roll out code that was deployed before. On one node that takes only a restart. */
  rollBack(): void {
    const { deploys, settings } = this.#cluster.trace;
    const earlier = this.#draws.pick(deploys.filter(({ code }) => code !== this.#target.deploy.code));
    if (!earlier || !this.#mayDeploy) return;
    const deployId = settings.nodes > 1 ? `rollback ${deploys.length}` : undefined;
    this.#aim(earlier.code, earlier.isIncompatible, true, deployId);
    this.advance();
  }

  /** Brings the latest release to one more machine. */
  advance(): void {
    const { pick } = this.#draws;
    const machine: Machine | undefined = pick(
      this.#cluster.machines.filter(({ running }) => running !== this.#target),
    );
    if (!machine) return;
    machine.release = this.#target;
    this.#cluster.restart(machine, pick(["stop", "stop", "stop", "kill"] as const), pick([20, 200, 1500]));
  }

  /** A release that has never started is unknown to the store, so nothing could tell that another came after it. */
  get #mayDeploy(): boolean {
    return this.#target.deploy.startedAtMs !== undefined;
  }

  async #build(isIncompatible: boolean): Promise<void> {
    const { game, trace } = this.#cluster;
    const { mode, hasProfiles } = trace.settings;
    const loaded = await game.load({ version: ++this.#versions, mode, hasProfiles, isIncompatible });
    this.#cluster.addCode(loaded);
    this.#aim(loaded.bundle.hash, isIncompatible, false);
  }

  #aim(code: string, isIncompatible: boolean, isRollback: boolean, deployId?: string): void {
    const deploy = { atMs: this.#cluster.clock.now(), code, isRollback, isIncompatible };
    this.#cluster.trace.deploys.push(deploy);
    this.#target = { deploy, deployId };
  }
}
