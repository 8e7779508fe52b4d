import type { RecordingInterpolator } from "tickwork/client";
import type { Fighter, State } from "../rules/state.ts";
import { element } from "../ui/dom.ts";

export const KEEP_MS = 5000;
const [TICKS_BEFORE, TICKS_AFTER] = [150, 45];
const SPEED = 0.7;

/** Shows each of the player's deaths once more, until it ends or the player is back. */
export class KillCam {
  /** Who did it, while the replay is showing. */
  killerId: string | undefined;
  readonly #view: RecordingInterpolator<State>;
  #shownTick = -1;

  constructor(view: RecordingInterpolator<State>) {
    this.#view = view;
  }

  /** Brings the tracks to this moment, and returns the tick being drawn. */
  update(nowMs: number, death: Fighter["death"] | undefined): number {
    const view = this.#view;
    if (!death) view.stopReplay();
    else if (death.tick !== this.#shownTick && view.remoteTick >= death.tick + TICKS_AFTER) {
      this.#shownTick = death.tick;
      view.replay({ fromTick: death.tick - TICKS_BEFORE, toTick: death.tick + TICKS_AFTER, speed: SPEED });
    }
    const tick = view.update(nowMs);
    this.killerId = view.isReplaying ? death?.by : undefined;
    element("main").classList.toggle("replaying", view.isReplaying);
    return tick;
  }
}
