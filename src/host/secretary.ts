import type { Scribe, Written } from "../core/journal/scribe.ts";
import type { Authority } from "./authority.ts";
import type { HostSnapshot } from "./resumption.ts";
import type { Roster } from "./roster.ts";

/** A checkpoint is noted this often, which bounds what a recovery has to run again. */
const CHECKPOINT_TICKS = 600;

/** A report or a result. It may leave the server only once its tick is durable. */
export interface Output {
  readonly kind: "report" | "end";
  /** Unique in its room, and the same if the tick is played again. */
  readonly serial: string;
  readonly data: unknown;
}

/** All that a room has done since its last cut. */
export interface Cut {
  readonly records: readonly Written[];
  readonly outputs: readonly Output[];
  /** Tells the room that all this is durable. */
  readonly confirm: (() => void) | undefined;
}

/** Takes down what a host must not lose. With no scribe nothing is written, but outputs still pass through. */
export class Secretary {
  readonly #authority: Authority;
  readonly #roster: Roster;
  readonly #scribe: Scribe | undefined;
  #outputs: Output[] = [];
  #hashedTick: number;
  #checkpointTick = 0;

  constructor(authority: Authority, roster: Roster, scribe: Scribe | undefined) {
    this.#authority = authority;
    this.#roster = roster;
    this.#scribe = scribe;
    this.#hashedTick = authority.nextTick;
  }

  get isCheckpointDue(): boolean {
    return this.#authority.nextTick - this.#checkpointTick >= CHECKPOINT_TICKS;
  }

  noteOutput(output: Output): void {
    this.#outputs.push(output);
  }

  /** Ends the frames of the code that ran them, with the hash that a replay checks them by. */
  endFrames(mustHash: boolean): void {
    this.#authority.log.write();
    const changes = this.#scribe?.hasFrames !== false ? this.#roster.takeChanges() : undefined;
    if (!this.#scribe?.hasFrames) return;
    const { nextTick, game, isIntact } = this.#authority;
    const isHashed = isIntact && (mustHash || nextTick - this.#hashedTick >= game.settings.tickRate);
    if (isHashed) this.#hashedTick = nextTick;
    this.#scribe.endFrames(isHashed ? this.#authority.simulation.hash() : undefined, changes);
  }

  /** Notes the checkpoint that the log's latest segment has just started from. */
  noteCheckpoint(code: string, snapshot: () => HostSnapshot): void {
    const { seed, log } = this.#authority;
    const { firstTick, checkpoint } = log.latest;
    this.#checkpointTick = firstTick;
    this.#scribe?.addCheckpoint({ firstTick, code, seed, checkpoint, notes: snapshot() });
  }

  cut(mustHash: boolean): Cut {
    this.endFrames(mustHash);
    const outputs = this.#outputs;
    if (outputs.length > 0) this.#outputs = [];
    return {
      records: this.#scribe?.take() ?? [],
      outputs: outputs.length > 0 ? outputs : [],
      confirm: this.#roster.awaitDurable(),
    };
  }
}
