import { availableParallelism } from "node:os";
import { TickworkError } from "../../../core/errors.ts";
import type { Logger } from "../../../runtime/logger.ts";
import type { Pool } from "../../../runtime/runner/pool/pool.ts";
import { PoolRunner } from "../../../runtime/runner/pool/pool-runner.ts";
import type { RunnerOwner } from "../../../runtime/runner/room-runner.ts";
import type { RunnerSetup } from "../../../runtime/runner/runner-services.ts";
import type { Figures } from "../operations/figures.ts";
import { monotonicMs } from "../watchdog/shared-memory.ts";
import type { WorkerSetup } from "./messages.ts";
import type { PassableSockets } from "./passable-socket.ts";
import { WorkerProcess } from "./worker-process.ts";

/** A scrape waits no longer for a worker that is stalled. Its figures go into the next. */
const FIGURES_MS = 500;

/** A server's worker processes. */
export class Workers {
  readonly sockets: PassableSockets = new WeakMap();
  readonly #count: { readonly least: number; readonly most: number };
  readonly #logger: Logger;
  readonly #figures: Figures | undefined;
  /** Once the runtime is made. */
  pool: Pool | undefined;

  constructor(
    { workers, logger = console }: { workers?: number; logger?: Logger },
    figures: Figures | undefined,
  ) {
    this.#count = { least: workers ?? 1, most: workers ?? availableParallelism() };
    this.#logger = logger;
    this.#figures = figures;
  }

  get processes(): WorkerProcess[] {
    return [...(this.pool?.members ?? [])].flatMap(({ worker }) =>
      worker instanceof WorkerProcess ? worker : [],
    );
  }

  /** For a runtime's options. */
  readonly createRunner = (runnerSetup: RunnerSetup, owner: RunnerOwner): PoolRunner => {
    const { clock, guard, loadBundle, games, allows, onTick, ...plain } = runnerSetup;
    const setup: WorkerSetup = {
      ...plain,
      games: [...games].map(([name, { loaded, policy }]) => [name, loaded.bundle, policy]),
      clockOffsetMs: clock.now() - monotonicMs(),
      parent: process.pid,
      isMeasured: this.#figures !== undefined,
    };
    const parts = { setup, sockets: this.sockets, figures: this.#figures };
    const runner = new PoolRunner(runnerSetup, owner, {
      ...this.#count,
      logger: this.#logger,
      start: (...rest) => new WorkerProcess(parts, ...rest),
    });
    this.pool = runner.pool;
    return runner;
  };

  /** Resolves once the first workers have loaded the games. */
  async ready(): Promise<void> {
    const failure = (await Promise.all(this.processes.map(({ ready }) => ready))).find(Boolean);
    if (!failure) return;
    throw new TickworkError(
      "worker-failed",
      `A worker process did not start: ${failure}. If this server is bundled, leave tickwork out of the bundle; or set \`workers: 0\`.`,
    );
  }

  /** Brings the server's figures up to date. */
  readFigures(): Promise<void> {
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, FIGURES_MS);
      void Promise.all(this.processes.map((worker) => worker.readFigures())).then(() => {
        clearTimeout(timer);
        resolve();
      });
    });
  }

  async close(): Promise<void> {
    await this.pool?.close();
  }
}
