import { describeDifference } from "../../core/codec/plain.ts";
import type { Emitted, Frame } from "../../core/simulation/frame.ts";
import type { Simulation } from "../../core/simulation/simulation.ts";
import { addressToPeers } from "../../core/simulation/slot-address.ts";
import type { EventReconciler } from "./event-reconciler.ts";
import type { ConfirmedSource } from "./timeline.ts";

/**
 * The simulation that runs ahead of the confirmed state. It keeps no snapshots: after a wrong guess it is
 * overwritten from the confirmed state and stepped forward again.
 */
export class Predictor {
  readonly simulation: Simulation;
  #tick: number;
  readonly #base: ConfirmedSource;
  readonly #events: EventReconciler;
  readonly #id: string;
  /** The frames that it ran beyond the confirmed tick. */
  #guesses: Frame[] = [];
  #isWrong = true;

  constructor(simulation: Simulation, base: ConfirmedSource, events: EventReconciler, id: string) {
    this.simulation = simulation;
    this.#tick = base.tick;
    this.#base = base;
    this.#events = events;
    this.#id = id;
  }

  get tick(): number {
    return this.#tick;
  }

  /** Whether it needs to be rewound. */
  get isWrong(): boolean {
    return this.#isWrong;
  }

  /** Compares a sealed frame with what was guessed for it. */
  check(sealed: Frame): void {
    const ticks = sealed.slept ?? 1;
    const guesses = this.#guesses.splice(0, ticks);
    this.#isWrong ||=
      guesses.length < ticks || sealed.skipped || !guesses.every((guess) => isSameFrame(guess, sealed));
  }

  /** What it ran no longer follows from the confirmed state. */
  invalidate(): void {
    this.#isWrong = true;
  }

  /** Starts again from the confirmed state. */
  rewind(): void {
    this.simulation.overwrite(this.#base.source);
    this.#tick = this.#base.tick;
    this.#guesses = [];
    this.#isWrong = false;
  }

  /** Runs on to `targetTick`, if it is not there yet. */
  runTo(targetTick: number, guess: (tick: number) => Frame): void {
    while (this.#tick < targetTick) {
      const frame = guess(++this.#tick);
      this.#guesses.push(frame);
      this.#step(frame);
    }
    this.#events.cancelAfter(this.#tick);
  }

  #step(frame: Frame): void {
    try {
      const emitted = this.simulation.step(frame);
      this.#events.predict(frame.tick, emitted.length === 0 ? emitted : this.#visibleOf(emitted));
    } catch {
      // Only the server assigns blame. Here the tick just holds its state.
      this.#events.predict(frame.tick, []);
    }
  }

  #visibleOf(emitted: readonly Emitted[]): Emitted[] {
    return addressToPeers(emitted, this.simulation, [this.#id]).filter(
      ({ to }) => to === undefined || to === this.#id,
    );
  }
}

function isSameFrame(guess: Frame, sealed: Frame): boolean {
  if (guess.facts !== sealed.facts || guess.entries.length !== sealed.entries.length) return false;
  return guess.entries.every((guessed, index) => {
    const entry = sealed.entries[index];
    if (entry === guessed) return true;
    if (entry.kind !== guessed.kind || entry.id !== guessed.id) return false;
    if (!("data" in entry && "data" in guessed)) return false;
    if ((entry as { behind?: number }).behind !== (guessed as { behind?: number }).behind) return false;
    return entry.data === guessed.data || describeDifference(entry.data, guessed.data, "data") === undefined;
  });
}
