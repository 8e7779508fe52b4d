import type { Cell } from "./memory.ts";
import { isShared, type Value, type Values } from "./values.ts";
import type { Walk } from "./walk.ts";

const USUAL_WALKS = 12;
/** Tables are built from many calls to one function. */
const MOST_WALKS = 500;

/** How much one function has been walked. It is walked for each new list of arguments, up to a limit that keeps the scan linear. */
export class Usage {
  /** How many walks are under way. */
  active = 0;
  /** What its walks have overwritten, which a call that is not walked is taken to overwrite too. */
  readonly overwrites = new Set<Cell>();
  #walks = 0;
  /** For each shared value, the positions at which it has been passed, as bits. */
  readonly #passed = new Map<Value, number>();

  /** Whether to walk it again. Past the usual limit, only a call that hands over something shared anew is worth it. */
  admit(args: readonly Values[], { phase, isWeary }: Pick<Walk, "phase" | "isWeary">): boolean {
    if (isWeary) return this.#walks++ === 0;
    let isNovel = phase === "load";
    args.forEach((values, position) => {
      for (const value of values.filter(isShared)) {
        const before = this.#passed.get(value) ?? 0;
        this.#passed.set(value, before | (1 << position));
        isNovel ||= (before & (1 << position)) === 0;
      }
    });
    if (this.#walks >= (isNovel ? MOST_WALKS : USUAL_WALKS)) return false;
    this.#walks++;
    return true;
  }
}
