import type { KindTable } from "../../core/codec/kind-table.ts";
import { toSavedText, withNumber } from "../../core/codec/saved-text.ts";
import type { Tree } from "../../core/codec/tree.ts";
import { TreeCapture } from "../../core/codec/tree-capture.ts";
import { copyOf } from "../../core/codec/tree-copy.ts";
import { areTreesEqual } from "../../core/codec/tree-equality.ts";
import { TickworkError } from "../../core/errors.ts";
import type { StateLimits } from "../../core/simulation/game.ts";
import { blendPlain } from "../history/blend-plain.ts";
import { History, keptTicks, type Span } from "../history/history.ts";
import { checkReturned } from "./check-returned.ts";
import type { RoomDefinition } from "./room-definition.ts";

const LABEL = "history(state)";

export type SavedMoment = readonly [tick: number, value: unknown];

/** Keeps what a room's `history` returns. All the rooms of a game share one. */
export class HistoryRecorder {
  readonly empty: History<Tree>;
  readonly capture: TreeCapture;
  readonly #room: RoomDefinition["room"];
  readonly #tickBytes: number;
  /** A tick's shots mostly look at the same few moments. */
  readonly #values = new WeakMap<Tree, unknown>();

  constructor({ room, settings }: RoomDefinition, { stateBytes, stateDepth }: StateLimits, kinds: KindTable) {
    this.empty = new History(settings);
    this.#tickBytes = Math.floor(stateBytes / keptTicks(settings));
    this.capture = new TreeCapture({ stateBytes: this.#tickBytes, stateDepth }, { kinds });
    this.#room = room;
  }

  /** `history`, with `state` as the result of `tick`. */
  record(history: History<Tree>, tick: number, state: unknown): History<Tree> {
    const value = checkReturned(this.#room.history?.(state), "history", "Return what shots can hit.");
    return history.with(tick, this.#treeOf(value, history.newest), areTreesEqual);
  }

  /** What a span stands for, in objects that game code may keep or change. */
  blend({ before, from, to, after, ...rest }: Span<Tree>): unknown {
    const [earlier, first, second, later] = [before, from, to, after].map((tree) => {
      if (!this.#values.has(tree)) this.#values.set(tree, copyOf(tree));
      return this.#values.get(tree);
    });
    return blendPlain({ ...rest, before: earlier, from: first, to: second, after: later });
  }

  /** One line for each moment. */
  save({ moments }: History<Tree>): string[] {
    return moments.map(({ tick, value }) => withNumber(tick, toSavedText(value, LABEL)));
  }

  restore(saved: readonly SavedMoment[]): History<Tree> {
    let last: Tree | undefined;
    const moments = saved.map(([tick, value]) => {
      last = this.#treeOf(value, last);
      return { tick, value: last };
    });
    return new History(this.empty.settings, moments);
  }

  #treeOf(value: unknown, like: Tree | undefined): Tree {
    try {
      const { root, numbers } = this.capture.read(value, LABEL, like?.root);
      return { root, numbers: numbers.slice(0, root.count) };
    } catch (thrown) {
      if (!(thrown instanceof TickworkError && thrown.code === "too-large")) throw thrown;
      throw new TickworkError(
        "too-large",
        `${LABEL} is larger than ${this.#tickBytes} bytes, which is one tick's share of the \`stateBytes\` limit. ` +
          "Return only what shots can hit, lower `maxRewindMs`, or raise that limit.",
      );
    }
  }
}
