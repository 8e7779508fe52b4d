import type { VirtualClock } from "../../../adapters/simulated/virtual-clock.ts";
import { createMemoryStore, type MemoryStore } from "../../../adapters/stores/memory/memory-store.ts";
import { forwardingStore, type Method } from "../../../adapters/stores/tables/table-store.ts";
import { TickworkError } from "../../../core/errors.ts";
import { type Store, StoreFullError } from "../../../runtime/store.ts";
import type { Draws } from "../draws.ts";
import type { ServerProcess } from "./server-process.ts";
import type { StoreObserver } from "./store-observer.ts";

/** What a full Redis refuses. */
const NEEDS_SPACE = ["heartbeat", "claim", "reclaim", "commit", "post", "compareAndSet", "saveBundle"];
/** How long a client of the store waits for an answer. */
const TIMEOUT_MS = 2000;
const BALLAST = { game: "ballast", key: "ballast" };

/** Stands between the nodes and the memory store, to break a rule on purpose. */
export type Sabotage = (store: Store) => Store;

/** The memory store at the far end of a network, with the faults of a real one. */
export class FaultyStore {
  readonly memory: MemoryStore;
  awayUntilMs = 0;
  /** Until then some calls fail, and others are made but not answered. */
  flakyUntilMs = 0;
  fullUntilMs = 0;
  readonly #clock: VirtualClock;
  readonly #draws: Draws;
  readonly #observer: StoreObserver;
  readonly #served: Store;
  readonly #latencyMs: number;
  #backdateMs = 0;
  #onFreed: (() => void) | undefined;

  constructor(clock: VirtualClock, draws: Draws, observer: StoreObserver, sabotage?: Sabotage) {
    this.#clock = clock;
    this.#draws = draws;
    this.#observer = observer;
    this.#latencyMs = draws.pick([0.2, 1, 5, 20]);
    this.memory = createMemoryStore({ now: () => clock.now() - this.#backdateMs });
    this.#served = sabotage?.(this.memory) ?? this.memory;
  }

  get isWorking(): boolean {
    return this.#clock.now() >= Math.max(this.awayUntilMs, this.flakyUntilMs, this.fullUntilMs);
  }

  /** One connection: its calls, and their answers, keep their order. */
  connect(process: ServerProcess): Store {
    const clock = this.#clock;
    const last = { requestAtMs: 0, answerAtMs: 0 };
    const carry = (way: keyof typeof last, arrive: () => void): void => {
      last[way] = Math.max(last[way], clock.now() + this.#latencyMs * (0.5 + this.#draws.next()));
      clock.setTimerAt(last[way], arrive);
    };
    const call = (method: Method, parameters: unknown[]): Promise<unknown> =>
      new Promise((resolve, reject) => {
        const answer = (settle: () => void): void => carry("answerAtMs", () => process.deliver(settle));
        carry("requestAtMs", () =>
          this.#serve(process, method, parameters).then(
            (result) => answer(() => resolve(result)),
            (error) =>
              clock.setTimer(this.#draws.pick([0, 0, 0, TIMEOUT_MS]), () => answer(() => reject(error))),
          ),
        );
      });
    return { ...forwardingStore(call), close: async () => {} };
  }

  /** Fills it with the replay of a room that ended `ageMs` ago. Only deleting that makes space. */
  fill(ageMs: number, onFreed: () => void): void {
    this.#backdateMs = ageMs;
    const records = [{ bytes: new Uint8Array(1000), isCheckpoint: true }];
    this.fullUntilMs = Infinity;
    this.#onFreed = onFreed;
    void this.memory.claim(BALLAST, "gone", "ballast").then(async (claimed) => {
      const epoch = claimed && "epoch" in claimed ? claimed.epoch : 0;
      await this.memory.commit("gone", [{ id: "ballast", epoch, firstSeq: 0, records, parting: "end" }]);
      this.#backdateMs = 0;
    });
  }

  /** Returns what takes it back to this moment, or with `isEmptied` to before it held anything. */
  markForLoss(isEmptied: boolean): () => void {
    const contents = isEmptied ? undefined : this.memory.snapshot();
    const forget = this.#observer.markForLoss(isEmptied);
    return () => {
      this.memory.restore(contents);
      forget();
    };
  }

  async #serve(process: ServerProcess, method: Method, parameters: unknown[]): Promise<unknown> {
    const nowMs = this.#clock.now();
    const luck = nowMs < this.flakyUntilMs ? this.#draws.next() : 1;
    if (nowMs < Math.max(this.awayUntilMs, process.partitionedUntilMs) || luck < 0.2)
      throw failure("is away");
    if (this.#onFreed && !(await this.memory.readLog(BALLAST))) {
      this.fullUntilMs = 0;
      this.#onFreed();
      this.#onFreed = undefined;
    }
    if (nowMs < this.fullUntilMs && NEEDS_SPACE.includes(method))
      throw new StoreFullError(failure("is full").message);
    const result = await Reflect.apply(this.#served[method], this.#served, parameters);
    this.#observer.observe(process.trace.number, method, parameters, result);
    if (method === "commit") await this.#observer.audit(this.memory);
    if (luck < 0.4) throw failure("did not answer");
    return result;
  }
}

function failure(what: string): TickworkError {
  return new TickworkError("store-failed", `The simulated store ${what}.`);
}
