import type { Platform, Socket, SocketListener } from "../../client/platform.ts";
import type { Route } from "./route.ts";
import type { VirtualClock } from "./virtual-clock.ts";

export interface DeviceParts extends Pick<Platform, "random" | "load" | "report"> {
  readonly clock: VirtualClock;
  readonly route: Route;
  /** How fast its own clock runs; 1.01 is 1% fast. */
  readonly clockRate: number;
}

/** The machine that a simulated client runs on, with a clock and timers of its own. */
export class Device implements Platform {
  readonly address = "the simulated host";
  readonly route: Route;
  readonly random: Platform["random"];
  readonly load: Platform["load"];
  readonly report: Platform["report"];
  readonly #clock: VirtualClock;
  readonly #clockRate: number;
  readonly #bornAtMs: number;
  /** While it is hidden: the timers that wait for the next time any may fire. */
  #hidden: { readonly waiting: (() => void)[]; cancel: () => void } | undefined;

  constructor({ clock, route, clockRate, random, load, report }: DeviceParts) {
    this.#clock = clock;
    this.#clockRate = clockRate;
    this.#bornAtMs = clock.now();
    this.route = route;
    this.random = random;
    this.load = load;
    this.report = report;
  }

  transport(): "simulated" {
    return "simulated";
  }

  now(): number {
    return (this.#clock.now() - this.#bornAtMs) * this.#clockRate;
  }

  setTimer(delayMs: number, run: () => void): () => void {
    let isCancelled = false;
    const fire = (): void => void (isCancelled || run());
    this.#clock.setTimer(delayMs / this.#clockRate, () =>
      this.#hidden ? this.#hidden.waiting.push(fire) : fire(),
    );
    return () => {
      isCancelled = true;
    };
  }

  dial(listener: SocketListener, url?: string): Socket {
    return this.route.dial(listener, this, url);
  }

  /** Lets timers fire only every `intervalMs`, as a hidden tab's do. Packets still arrive. */
  hide(intervalMs: number): void {
    this.show();
    const cancel = this.#clock.setTimer(intervalMs, () => this.hide(intervalMs));
    this.#hidden = { waiting: [], cancel };
  }

  show(): void {
    const hidden = this.#hidden;
    this.#hidden = undefined;
    hidden?.cancel();
    for (const fire of hidden?.waiting ?? []) fire();
  }
}
