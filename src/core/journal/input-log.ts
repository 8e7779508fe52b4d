import { ByteReader } from "../codec/byte-reader.ts";
import { ByteWriter } from "../codec/byte-writer.ts";
import type { EncoderScratch } from "../codec/tree-encoder.ts";
import type { Frame } from "../simulation/frame.ts";
import type { Game } from "../simulation/game.ts";
import type { Simulation } from "../simulation/simulation.ts";
import type { Checkpoint } from "./checkpoint.ts";
import { FrameDecoder, FrameEncoder, withRejected } from "./frame-stream.ts";

/** A segment is not ended for its size before it has both, so that no sender can make a room save on and on. */
const SMALL_SEGMENT = { ticks: 60, bytes: 2000 };
/** Frames cost far less in a run than one a tick, when the encoder has to be fetched from memory for each. */
const RUN_TICKS = 8;

/** A checkpoint and the frames after it. Only `game`, the code that wrote it, may run it. */
export class Segment {
  readonly #frames = new ByteWriter();
  #frameCount = 0;
  #ticks = 0;

  constructor(
    readonly game: Game,
    readonly firstTick: number,
    readonly checkpoint: Checkpoint,
  ) {}

  /** The tick after its last frame. */
  get endTick(): number {
    return this.firstTick + this.#ticks;
  }

  /** Whether a fresh checkpoint would take less memory than its frames do. */
  get hasOutgrownCheckpoint(): boolean {
    const mostBytes = Math.max(SMALL_SEGMENT.bytes, this.checkpoint.saved.length);
    return this.#frames.length > mostBytes && this.#frameCount >= SMALL_SEGMENT.ticks;
  }

  append(frame: Uint8Array, ticks: number): void {
    this.#frames.bytes(frame);
    this.#ticks += ticks;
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

export interface LogOptions {
  /** How far the log reaches back beyond its latest segment. */
  readonly historyTicks?: number;
  /** Given each frame as it is encoded. Absent where nothing is journalled. */
  readonly journal?: { addFrame(tick: number, bytes: Uint8Array): void };
  /** For the logs of a process to share. */
  readonly scratch?: EncoderScratch;
}

/** The recent past of one room, in memory. */
export class InputLog {
  readonly #encoder: FrameEncoder;
  readonly #historyTicks: number;
  readonly #journal: LogOptions["journal"];
  #older: readonly Segment[] = [];
  #latest: Segment;
  readonly #unwritten: Frame[] = [];
  /** Ticks at its end that were slept through. They become one frame when something follows them, or they are read. */
  #sleptTicks = 0;
  #nextTick: number;

  constructor(game: Game, simulation: Simulation, firstTick: number, options: LogOptions = {}) {
    this.#encoder = new FrameEncoder(options.scratch);
    this.#historyTicks = options.historyTicks ?? 0;
    this.#journal = options.journal;
    this.#nextTick = firstTick;
    this.#latest = new Segment(game, firstTick, this.checkpointOf(simulation));
  }

  /** The code that is being recorded. */
  get game(): Game {
    return this.#latest.game;
  }

  get nextTick(): number {
    return this.#nextTick;
  }

  /** The segment that is being written, with every frame so far. */
  get latest(): Segment {
    this.endSleep();
    this.write();
    return this.#latest;
  }

  /** Oldest first. */
  get segments(): readonly Segment[] {
    return [...this.#older, this.latest];
  }

  /** Whether to start a segment, so that the log stays about the size of the state however much players send. */
  get isFull(): boolean {
    return this.#latest.hasOutgrownCheckpoint;
  }

  /** Records a frame that has just been run. Nothing in it may change afterwards. */
  append(frame: Frame): void {
    if (this.#sleptTicks > 0) this.endSleep();
    if (this.#unwritten.length >= RUN_TICKS) this.write();
    this.#unwritten.push(frame);
    this.#nextTick++;
  }

  /** Counts ticks that are not run, as the last one changed nothing. */
  sleep(ticks: number): void {
    this.#sleptTicks += ticks;
    this.#nextTick += ticks;
  }

  /** Encodes the frames that are waiting, and returns the last one's bytes, as clients may see them. */
  write(): Uint8Array | undefined {
    let bytes: Uint8Array | undefined;
    for (const frame of this.#unwritten.splice(0)) {
      bytes = this.#encoder.encode(frame);
      const kept = withRejected(bytes, frame);
      this.#journal?.addFrame(this.#latest.endTick, kept);
      this.#latest.append(kept, frame.slept ?? 1);
    }
    return bytes;
  }

  startSegment(game: Game, simulation: Simulation): void {
    const tick = this.#nextTick;
    const next = new Segment(game, tick, this.checkpointOf(simulation));
    this.#older = this.segments.filter(
      (old) => old.endTick > old.firstTick && old.endTick > tick - this.#historyTicks,
    );
    this.#latest = next;
  }

  /** A checkpoint at the end of the log, where `simulation` stands. */
  checkpointOf(simulation: Simulation): Checkpoint {
    this.write();
    return { saved: simulation.save(), stream: this.#encoder.snapshot() };
  }

  /** Has the next `write` write the ticks that were slept through. */
  endSleep(): void {
    const slept = this.#sleptTicks;
    if (slept > 0) this.#unwritten.push({ tick: this.#nextTick - 1, entries: [], skipped: false, slept });
    this.#sleptTicks = 0;
  }
}
