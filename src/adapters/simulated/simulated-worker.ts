import type { Link, LinkListener } from "../../core/protocol/link.ts";
import type { Clock } from "../../runtime/clock.ts";
import { LocalRunner } from "../../runtime/runner/local-runner.ts";
import {
  type Worker,
  type WorkerDeath,
  type WorkerListener,
  workerGone,
} from "../../runtime/runner/pool/worker.ts";
import { type MessageChannel, remoteRunner, serveRunner } from "../../runtime/runner/remote-runner.ts";
import type { RoomRunner, RunnerOwner } from "../../runtime/runner/room-runner.ts";
import type { RunnerSetup } from "../../runtime/runner/runner-services.ts";

const REPORT_MS = 1000;

/** Rooms that seem to be in another process: each message is copied, and arrives in its order after `delayMs()`. */
export class SimulatedWorker implements Worker {
  readonly runner: RoomRunner;
  /** As its rooms have it. */
  readonly owner: RunnerOwner;
  /** The load that it reports. */
  busy = 0;
  readonly #clock: Clock;
  readonly #listener: WorkerListener;
  readonly #delayMs: () => number;
  readonly #near: MessageChannel;
  readonly #links = new Set<Link>();
  readonly #toNode = this.#pipe();
  readonly #backlog: (() => void)[] = [];
  #pausedUntilMs = 0;
  #isDead = false;

  constructor(setup: RunnerSetup, owner: RunnerOwner, listener: WorkerListener, delayMs: () => number) {
    this.#clock = setup.clock;
    this.#listener = listener;
    this.#delayMs = delayMs;
    const toWorker = this.#pipe();
    /** By the id of the call that brought each. */
    const offered = new Map<number | undefined, Link>();
    this.#near = {
      send: (message, link) => {
        const copy = structuredClone(message);
        if (link) offered.set(message.id, link as Link);
        toWorker(() => this.#deliver(() => far.onMessage?.(copy, link)));
      },
    };
    const far: MessageChannel = {
      send: (message, listener) => {
        const copy = structuredClone(message);
        const lent = listener && this.#lend(offered.get(message.id) as Link, listener as LinkListener);
        if (!("method" in message)) offered.delete(message.id);
        if (!this.#isDead) this.#toNode(() => this.#near.onMessage?.(copy, lent));
      },
    };
    const clock: Clock = {
      now: () => setup.clock.now(),
      setTimer: (delayMs, run) => {
        let isCancelled = false;
        setup.clock.setTimer(delayMs, () => this.#deliver(() => isCancelled || run()));
        return () => {
          isCancelled = true;
        };
      },
    };
    let farOwner = owner;
    serveRunner(far, (given) => {
      farOwner = given;
      return new LocalRunner({ ...setup, clock }, given);
    });
    this.owner = farOwner;
    this.runner = remoteRunner(this.#near, owner);
    const report = (): void => {
      this.#toNode(() => listener.loaded(this.busy));
      clock.setTimer(REPORT_MS, report);
    };
    clock.setTimer(REPORT_MS, report);
  }

  /** As under a long tick: its timers, messages and packets wait. */
  pause(forMs: number): void {
    this.#pausedUntilMs = Math.max(this.#pausedUntilMs, this.#clock.now() + forMs);
    this.#clock.setTimer(forMs, () => this.#catchUp());
  }

  /** What it had sent still arrives. */
  kill(death: WorkerDeath): void {
    if (this.#isDead) return;
    void this.close();
    this.#toNode(() => {
      this.#listener.died(death);
      this.#near.onClose?.(workerGone());
    });
  }

  async close(): Promise<void> {
    this.#isDead = true;
    for (const link of this.#links) link.close();
  }

  #pipe(): (task: () => void) => void {
    const inFlight: (() => void)[] = [];
    return (task) => {
      inFlight.push(task);
      this.#clock.setTimer(this.#delayMs(), () => inFlight.shift()?.());
    };
  }

  #deliver(task: () => void): void {
    if (this.#isDead) return;
    if (this.#backlog.length > 0 || this.#clock.now() < this.#pausedUntilMs) this.#backlog.push(task);
    else task();
  }

  #catchUp(): void {
    if (this.#isDead || this.#backlog.length === 0 || this.#clock.now() < this.#pausedUntilMs - 1) return;
    this.#clock.setTimer(0, () => this.#catchUp());
    this.#backlog.shift()?.();
  }

  /** A link that a room has taken dies with the worker. */
  #lend(link: Link, listener: LinkListener): LinkListener {
    this.#links.add(link);
    return {
      receive: (packet) => this.#deliver(() => listener.receive(packet, this.#clock.now())),
      closed: () => {
        this.#links.delete(link);
        this.#deliver(() => listener.closed(this.#clock.now()));
      },
    };
  }
}
