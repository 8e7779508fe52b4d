import { messageOf, TickworkError } from "../errors.ts";
import type { Emitted, Frame } from "../simulation/frame.ts";
import type { Game } from "../simulation/game.ts";
import type { Simulation } from "../simulation/simulation.ts";
import { addressToPeers } from "../simulation/slot-address.ts";
import type { Chapter } from "./recording.ts";

/** A seek leaves a saved state this often in its chapter, so that going back a tick is quick. */
const BOOKMARK_TICKS = 60;

/** One tick, run again. */
export interface Played {
  readonly frame: Frame;
  readonly emitted: readonly Emitted[];
  /** Whether the state has the hash that the server's had; `undefined` for a tick with no recorded hash. */
  readonly matches: boolean | undefined;
}

interface Bookmark {
  readonly saved: Uint8Array;
  readonly present: readonly string[];
}

interface OpenChapter {
  readonly index: number;
  readonly frames: readonly Frame[];
  /** By the tick that each is the result of. */
  readonly bookmarks: Map<number, Bookmark>;
}

/** A place in a recording, which can be moved either way. Each chapter is run by the code that wrote it. */
export class Reel {
  readonly startTick: number;
  readonly lastTick: number;
  readonly #chapters: readonly Chapter[];
  readonly #games: ReadonlyMap<string, Game>;
  #open!: OpenChapter;
  #live: { readonly game: Game; readonly simulation: Simulation } | undefined;
  #present = new Set<string>();
  #tick = 0;

  /** `games` has the code of each chapter, by hash. */
  constructor(chapters: readonly Chapter[], games: ReadonlyMap<string, Game>) {
    this.#chapters = chapters;
    this.#games = games;
    this.startTick = chapters[0].firstTick - 1;
    this.lastTick = chapters[chapters.length - 1].endTick - 1;
    this.#enter(0);
  }

  /** The tick that the simulation's state is the result of. */
  get tick(): number {
    return this.#tick;
  }

  get chapter(): Chapter {
    return this.#chapters[this.#open.index];
  }

  get game(): Game {
    return this.#games.get(this.chapter.code) as Game;
  }

  /** The same object for as long as the code is the same, since a page may hold on to a world's `Core`. */
  get simulation(): Simulation {
    return this.#live?.simulation as Simulation;
  }

  /** The players that the game has. */
  get present(): ReadonlySet<string> {
    return this.#present;
  }

  /** The frame that led to this state; none at the start. */
  get frame(): Frame | undefined {
    return this.#open.frames[this.#tick - this.chapter.firstTick];
  }

  /** Runs the next tick, of which there must be one. If the game throws, as it did not on the server, this throws `"diverged"`. */
  step(): Played {
    if (this.#tick + 1 === this.chapter.endTick) this.#enter(this.#open.index + 1);
    const { chapter, simulation } = this;
    const frame = this.#open.frames[this.#tick + 1 - chapter.firstTick];
    let emitted: readonly Emitted[];
    try {
      emitted = simulation.step(frame);
    } catch (cause) {
      const message = `Tick ${frame.tick} threw, which it did not when it was recorded: ${messageOf(cause)}`;
      throw new TickworkError("diverged", message, { cause });
    }
    this.#tick++;
    for (const { kind, id } of frame.entries) {
      if (kind === "join") this.#present.add(id);
      if (kind === "leave") this.#present.delete(id);
    }
    const recorded = chapter.hashes.get(this.#tick);
    return {
      frame,
      emitted: addressToPeers(emitted, simulation, this.#present),
      matches: recorded === undefined ? undefined : recorded === simulation.hash(),
    };
  }

  /** Goes to the state after a tick, from the nearest saved state. Throws `"bad-tick"` for one that it does not have. */
  seek(tick: number): void {
    if (!Number.isInteger(tick) || tick < this.startTick || tick > this.lastTick) {
      const range = `${this.startTick} to ${this.lastTick}`;
      throw new TickworkError("bad-tick", `The recording has no tick ${tick}. Choose one from ${range}.`);
    }
    const index = this.#chapters.findIndex(({ endTick }) => tick < endTick);
    if (index !== this.#open.index) this.#enter(index);
    const { bookmarks } = this.#open;
    const nearest = Math.max(...[...bookmarks.keys()].filter((marked) => marked <= tick));
    if (tick < this.#tick || nearest > this.#tick) this.#restore(nearest);
    while (this.#tick < tick) {
      this.step();
      if (this.#tick % BOOKMARK_TICKS === 0)
        bookmarks.set(this.#tick, { saved: this.simulation.save(), present: [...this.#present] });
    }
  }

  dispose(): void {
    this.simulation.dispose();
  }

  #enter(index: number): void {
    const chapter = this.#chapters[index];
    const tick = chapter.firstTick - 1;
    const before = this.#open;
    this.#open = { index, frames: chapter.frames(), bookmarks: new Map([[tick, chapter]]) };
    try {
      this.#restore(tick);
    } catch (thrown) {
      this.#open = before;
      throw thrown;
    }
  }

  #restore(tick: number): void {
    const { saved, present } = this.#open.bookmarks.get(tick) as Bookmark;
    const { game } = this;
    const restored = game.restore(this.chapter.seed, saved);
    if (this.#live?.game === game) {
      this.#live.simulation.overwrite(restored);
      restored.dispose();
    } else {
      this.#live?.simulation.dispose();
      this.#live = { game, simulation: restored };
    }
    this.#present = new Set(present);
    this.#tick = tick;
  }
}
