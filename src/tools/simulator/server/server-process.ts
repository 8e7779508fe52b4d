import type { VirtualClock } from "../../../adapters/simulated/virtual-clock.ts";
import type { Link, LinkListener } from "../../../core/protocol/link.ts";
import type { Clock } from "../../../runtime/clock.ts";
import type { Runtime } from "../../../runtime/runtime.ts";
import type { ProcessTrace } from "./trace.ts";

/** What the operating system is to a node. Every timer, packet and answer reaches it through `deliver`. */
export class ServerProcess implements Clock {
  readonly trace: ProcessTrace;
  /** Present while it listens. */
  runtime: Runtime | undefined;
  /** Until when it cannot reach the store. */
  partitionedUntilMs = 0;
  isDead = false;
  readonly #clock: VirtualClock;
  readonly #skewMs: number;
  readonly #links = new Set<Link>();
  /** While it is paused, or catching up: what waits for it. */
  #backlog: (() => void)[] | undefined;
  #isPaused = false;

  constructor(clock: VirtualClock, skewMs: number, trace: ProcessTrace) {
    this.#clock = clock;
    this.#skewMs = skewMs;
    this.trace = trace;
  }

  now(): number {
    return this.#clock.now() + this.#skewMs;
  }

  setTimer(delayMs: number, run: () => void): () => void {
    let isCancelled = false;
    const cancel = this.#clock.setTimer(delayMs, () => this.deliver(() => isCancelled || run()));
    return () => {
      isCancelled = true;
      cancel();
    };
  }

  deliver(task: () => void): void {
    if (this.#backlog) this.#backlog.push(task);
    else if (!this.isDead) task();
  }

  accept(link: Link, address: string, isRelay = false): LinkListener {
    let listener: LinkListener | undefined;
    const closed = (): void => {
      if (this.#links.delete(link)) this.deliver(() => listener?.closed(this.now()));
    };
    const close = (): void => {
      link.close();
      this.#clock.setTimer(0, closed);
    };
    const socket: Link = {
      send: (packet) => link.send(packet),
      close,
      get bufferedBytes() {
        return link.bufferedBytes;
      },
    };
    this.#links.add(link);
    if (!this.runtime) this.#clock.setTimer(0, close);
    const acceptor = this.runtime?.acceptor;
    this.deliver(() => {
      listener = isRelay
        ? acceptor?.acceptRelay(socket, address)
        : acceptor?.accept(socket, { address, path: "/tickwork", headers: {} });
    });
    return { receive: (packet) => this.deliver(() => listener?.receive(packet, this.now())), closed };
  }

  /** Opens a link to another process's relay. Each packet takes `delayMs`. */
  dial(target: ServerProcess | undefined, listener: LinkListener, delayMs: number): Promise<Link> {
    const later = (task: () => void): void => void this.#clock.setTimer(delayMs, task);
    if (!target?.runtime)
      return new Promise((_, reject) => this.setTimer(delayMs, () => reject(new Error("refused"))));
    let isOpen = true;
    const closed = (): void => {
      if (!this.#links.delete(near)) return;
      this.deliver(() => listener.closed(this.now()));
    };
    const back: Link = {
      send: (packet) =>
        later(() => this.#links.has(near) && this.deliver(() => listener.receive(packet, this.now()))),
      close: () => later(closed),
      bufferedBytes: 0,
    };
    const far = target.accept(back, "10.0.0.1", true);
    const near: Link = {
      send: (packet) => void (isOpen && later(() => far.receive(packet, 0))),
      close: () => {
        isOpen = false;
        later(() => far.closed(0));
        later(closed);
      },
      bufferedBytes: 0,
    };
    this.#links.add(near);
    return new Promise((resolve) => this.setTimer(delayMs, () => resolve(near)));
  }

  pause(): void {
    this.#isPaused = true;
    this.#backlog ??= [];
  }

  resume(): void {
    this.#isPaused = false;
    const next = (): void => {
      if (this.#isPaused) return;
      const task = this.#backlog?.shift();
      if (!task) this.#backlog = undefined;
      else if (!this.isDead) {
        this.#clock.setTimer(0, next);
        task();
      }
    };
    this.#clock.setTimer(0, next);
  }

  /** With `isSilent` its machine has lost power, and nobody is told that its sockets are gone. */
  exit(isSilent = false): void {
    this.isDead = true;
    this.runtime = this.#backlog = undefined;
    if (!isSilent) for (const link of this.#links) link.close();
  }
}
