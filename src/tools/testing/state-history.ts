import { TickworkError } from "../../core/errors.ts";
import { Playback } from "../../core/journal/playback.ts";
import type { StateSource } from "../../core/simulation/simulation.ts";
import type { RoomDebugger } from "../../runtime/runner/room-debugger.ts";

export const HISTORY_TICKS = 600;

/** A room's recent states, played back from its log when asked for, so that a tick nobody asks about costs nothing. */
export class StateHistory {
  readonly #room: RoomDebugger;
  #playback: Playback | undefined;

  constructor(room: RoomDebugger) {
    this.#room = room;
  }

  /** The result of `tick`. It holds until the next call, or the next tick. */
  at(tick: number): StateSource {
    const room = this.#room;
    if (tick === room.tick) return room.simulation;
    const segment = room.log.segments.find(
      ({ firstTick, endTick }) => tick >= firstTick - 1 && tick < endTick,
    );
    if (!segment || !Number.isInteger(tick)) {
      const message = `Tick ${tick} is not kept. The match is at tick ${room.tick}, and keeps the last ${HISTORY_TICKS}.`;
      throw new TickworkError("unknown-tick", message);
    }
    let playback = this.#playback;
    if (playback?.segment !== segment || playback.tick > tick) {
      playback?.dispose();
      playback = new Playback(segment, room.seed);
    }
    this.#playback = playback;
    while (playback.tick < tick) playback.step(tick);
    return playback.simulation;
  }

  /** The state after `tick`, as a copy that stays as it is. */
  stateAt(tick: number): unknown {
    const source = this.at(tick);
    if (this.#room.settings.kind === "room") return source.state;
    const game = tick === this.#room.tick ? this.#room.log.game : this.#playback?.segment.game;
    const copy = game?.createBlank(this.#room.seed);
    copy?.overwrite(source);
    copy?.dispose();
    return copy?.state;
  }

  dispose(): void {
    this.#playback?.dispose();
  }
}
