import { changeOf } from "./angle.ts";

/** What is kept for each value of a predicted entity. */
const SLOTS = 4;
const [EXACT, ERROR, SPEED, SEEN_SPEED] = [0, 1, 2, 3];

/** An error falls to a twentieth in 100 ms. */
const FADE_MS = 33;

/** What it needs of a client that predicts. */
interface Predicting {
  readonly tick: number;
  readonly tickRate: number;
  readonly confirmed: { readonly tick: number };
}

/**
 * How one capture of predicted state relates to the one before. It keeps a record for each entity, by which a
 * wrong guess fades out and does not jump.
 */
export class Correction {
  /** How much further than usual an entity may have come: at worst a guess ran the wrong way for its whole depth. */
  readonly extraTicks: number;
  readonly #isRollback: boolean;
  /** The share of earlier errors that is left. */
  readonly #fade: number;

  constructor({ tick, tickRate, confirmed }: Predicting, ticks: number, isRollback: boolean) {
    this.extraTicks = isRollback ? 2 * (tick - confirmed.tick) : 0;
    this.#isRollback = isRollback;
    this.#fade = Math.exp(-(ticks * 1000) / tickRate / FADE_MS);
  }

  /** Starts a record afresh, as at a spawn or a teleport. Its values lie in every other cell, from `cell` on. */
  reset(record: number[], numbers: Float64Array, cell: number, fields: number): void {
    for (let field = 0, at = 0; field < fields; field++, at += SLOTS) {
      record[at + EXACT] = numbers[cell + field * 2];
      record[at + ERROR] = record[at + SPEED] = record[at + SEEN_SPEED] = 0;
    }
  }

  /** A value as the game last had it, without its error. */
  exact(record: number[], field: number): number {
    return record[field * SLOTS + EXACT];
  }

  /**
   * Moves a value on over `ticks`, and returns the error to add to it. After a rollback, whatever part of the
   * change was not ordinary motion becomes error.
   */
  absorb(record: number[], field: number, value: number, isAngle: boolean, ticks: number): number {
    const at = field * SLOTS;
    const change = changeOf(record[at + EXACT], value, isAngle);
    if (ticks > 0) {
      const seen = change / ticks;
      // A jump lasts one update and motion lasts longer, which a median tells apart even when every
      // update is a correction. Without it, other players' mistakes would make one's own avatar lag.
      record[at + SPEED] = this.#isRollback
        ? median(seen, record[at + SEEN_SPEED], record[at + SPEED])
        : seen;
      record[at + SEEN_SPEED] = seen;
    }
    const jump = this.#isRollback ? change - record[at + SPEED] * ticks : 0;
    record[at + EXACT] += change;
    record[at + ERROR] = (record[at + ERROR] - jump) * this.#fade;
    return record[at + ERROR];
  }
}

function median(a: number, b: number, c: number): number {
  return Math.max(Math.min(a, b), Math.min(Math.max(a, b), c));
}
