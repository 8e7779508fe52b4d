import { malformed } from "../../core/codec/byte-reader.ts";
import { messageOf } from "../../core/errors.ts";
import { decodeCheckpoint } from "../../core/journal/checkpoint.ts";
import { FrameDecoder } from "../../core/journal/frame-stream.ts";
import type { Emitted, Entry, Facts, Frame } from "../../core/simulation/frame.ts";
import type { Game, Seed } from "../../core/simulation/game.ts";
import type { Simulation } from "../../core/simulation/simulation.ts";
import type { ConfirmedSource, TimelinePort } from "./timeline.ts";

/** Under rollback, the confirmed state is a simulation that runs each sealed frame, checked by hash. */
export class ReplayedState implements ConfirmedSource {
  tick = -1;
  readonly #game: Game;
  readonly #seed: Seed;
  readonly #port: TimelinePort;
  #live: { readonly simulation: Simulation; decoder: FrameDecoder } | undefined;
  /** How a desync showed, until it is healed. */
  #symptom: string | undefined;

  constructor(game: Game, seed: Seed, port: TimelinePort) {
    this.#game = game;
    this.#seed = seed;
    this.#port = port;
  }

  get source(): Simulation {
    return this.#started().simulation;
  }

  get heldInputs(): readonly Entry[] {
    return this.#started().decoder.heldInputs;
  }

  get facts(): Facts | undefined {
    return this.#started().decoder.facts;
  }

  load(tick: number, bytes: Uint8Array): void {
    const { saved, stream } = decodeCheckpoint(bytes);
    const restored = this.#game.restore(this.#seed, saved);
    const decoder = new FrameDecoder(stream, tick + 1);
    if (this.#symptom) {
      const difference = tick === this.tick ? this.source.describeDifference(restored) : undefined;
      const detail = difference ? ` After tick ${tick}, client against server: ${difference}` : "";
      const report = `${this.#symptom}.${detail}`;
      this.#port.connection.send({ kind: "desync", report: report.slice(0, 500) });
      this.#port.healed(report);
      this.#symptom = undefined;
    }
    // The page may hold on to a world's Core, so the first simulation is kept.
    this.#live?.simulation.overwrite(restored);
    restored.dispose();
    this.#live = { simulation: this.#live?.simulation ?? restored, decoder };
    this.tick = tick;
  }

  /** Passes over ticks that the room slept through. */
  sleep(ticks: number): Frame {
    this.tick += ticks;
    return this.#started().decoder.sleep(ticks);
  }

  step(
    bytes: Uint8Array,
    hash: number | undefined,
  ): { readonly frame: Frame; readonly emitted: readonly Emitted[] } {
    const { simulation, decoder } = this.#started();
    const frame = decoder.decode(bytes);
    this.tick = frame.tick;
    let emitted: readonly Emitted[] = [];
    try {
      if (!frame.skipped) emitted = simulation.step(frame);
      if (hash !== undefined && hash !== simulation.hash())
        this.#raise(`The hash of tick ${frame.tick} differed`);
    } catch (thrown) {
      this.#raise(`Tick ${frame.tick} threw here but not on the server (${messageOf(thrown)})`);
    }
    return { frame, emitted };
  }

  dispose(): void {
    this.#live?.simulation.dispose();
  }

  #raise(symptom: string): void {
    if (this.#symptom) return;
    this.#symptom = symptom;
    this.#port.counts.desyncs++;
    this.#port.connection.send({ kind: "resync" });
  }

  #started(): { readonly simulation: Simulation; decoder: FrameDecoder } {
    if (!this.#live) throw malformed("a frame before any snapshot");
    return this.#live;
  }
}
