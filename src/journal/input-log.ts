import { ByteReader } from "../codec/byte-reader.ts";
import { ByteWriter } from "../codec/byte-writer.ts";
import type { Frame } from "../simulation/frame.ts";
import type { Game } from "../simulation/game.ts";
import type { Simulation } from "../simulation/simulation.ts";
import type { Checkpoint } from "./checkpoint.ts";
import { FrameDecoder, FrameEncoder } from "./frame-stream.ts";

/** A new segment starts this often, which bounds what a recovery has to run again. */
const SEGMENT_TICKS = 600;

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
  readonly #historyTicks: number;
  #segments: Segment[];

  /** `historyTicks` is how far it reaches back beyond its latest segment. */
  constructor(game: Game, simulation: Simulation, firstTick: number, historyTicks: number) {
    this.#historyTicks = historyTicks;
    this.#segments = [new Segment(game, firstTick, this.checkpointOf(simulation))];
  }

  /** The segment that is being written. */
  get latest(): Segment {
    return this.#segments[this.#segments.length - 1];
  }

  /** Oldest first. */
  get segments(): readonly Segment[] {
    return this.#segments;
  }

  /** Whether the next segment is due. */
  get isFull(): boolean {
    return this.latest.endTick - this.latest.firstTick >= SEGMENT_TICKS;
  }

  /** Records a frame that has just been run, and returns its bytes. */
  append(frame: Frame): Uint8Array {
    const bytes = this.#encoder.encode(frame);
    this.latest.append(bytes);
    return bytes;
  }

  startSegment(game: Game, simulation: Simulation): void {
    const tick = this.latest.endTick;
    const kept = this.#segments.filter(
      (old) => old.endTick > old.firstTick && old.endTick > tick - this.#historyTicks,
    );
    this.#segments = [...kept, new Segment(game, tick, this.checkpointOf(simulation))];
  }

  /** A checkpoint at the end of the log, where `simulation` stands. */
  checkpointOf(simulation: Simulation): Checkpoint {
    return { saved: simulation.save(), stream: this.#encoder.snapshot() };
  }
}
