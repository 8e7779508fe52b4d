import { ByteReader } from "../codec/byte-reader.ts";
import { ByteWriter } from "../codec/byte-writer.ts";
import type { Frame } from "../simulation/frame.ts";
import type { Game } from "../simulation/game.ts";
import type { Simulation } from "../simulation/simulation.ts";
import type { Checkpoint } from "./checkpoint.ts";
import { FrameDecoder, FrameEncoder } from "./frame-stream.ts";

/** A log always reaches back at least this far. */
export const HISTORY_TICKS = 600;

/** A checkpoint and the frames after it. Only `game`, the code that wrote it, may run it. */
export class Segment {
  readonly #frames = new ByteWriter();
  #frameCount = 0;

  constructor(
    readonly game: Game,
    readonly firstTick: number,
    readonly checkpoint: Checkpoint,
  ) {}

  /** The tick after its last frame. */
  get endTick(): number {
    return this.firstTick + this.#frameCount;
  }

  append(frame: Uint8Array): void {
    this.#frames.bytes(frame);
    this.#frameCount++;
  }

  /** Its frames in order, those appended meanwhile included. The caller stops at `endTick`. */
  *read(): Generator<Frame, never> {
    const decoder = new FrameDecoder(this.checkpoint.stream, this.firstTick);
    for (let offset = 0; ; ) {
      const unread = this.#frames.peek(offset);
      offset += unread.length;
      const reader = new ByteReader(unread);
      do yield decoder.decode(reader.bytes());
      while (!reader.done);
    }
  }

  frames(): Frame[] {
    const frames = this.read();
    return Array.from({ length: this.#frameCount }, () => frames.next().value);
  }
}

/** The recent past of one room, in memory. */
export class InputLog {
  readonly #encoder = new FrameEncoder();
  #segments: Segment[];

  constructor(game: Game, simulation: Simulation) {
    this.#segments = [new Segment(game, 0, this.checkpointOf(simulation))];
  }

  /** The segment that is being written. */
  get latest(): Segment {
    return this.#segments[this.#segments.length - 1];
  }

  /** Oldest first. */
  get segments(): readonly Segment[] {
    return this.#segments;
  }

  /** Records the frame that `simulation` has just run, and returns its bytes. */
  append(frame: Frame, simulation: Simulation): Uint8Array {
    const bytes = this.#encoder.encode(frame);
    const { latest } = this;
    latest.append(bytes);
    if (latest.endTick - latest.firstTick >= HISTORY_TICKS) this.startSegment(latest.game, simulation);
    return bytes;
  }

  startSegment(game: Game, simulation: Simulation): void {
    const tick = this.latest.endTick;
    const kept = this.#segments.filter(
      (old) => old.endTick > old.firstTick && old.endTick > tick - HISTORY_TICKS,
    );
    this.#segments = [...kept, new Segment(game, tick, this.checkpointOf(simulation))];
  }

  /** A checkpoint at the end of the log, where `simulation` stands. */
  checkpointOf(simulation: Simulation): Checkpoint {
    return { saved: simulation.save(), stream: this.#encoder.snapshot() };
  }
}
