import { withServer } from "../server-handle.ts";
import type { StoredReport } from "../store.ts";
import type { GameRooms } from "./game-rooms.ts";
import type { Dispatch } from "./report.ts";
import { labelOf } from "./room-key.ts";

/** Calls the author's hook with a report or a result. It rejects, once that is logged, if the hook does or is too slow. */
export async function deliverReport(
  rooms: GameRooms,
  { id, game, json }: StoredReport,
  deadlineMs: number,
  onResolved: () => void,
): Promise<void> {
  const { kind, data, key, roomId }: Dispatch = JSON.parse(json);
  const { onReport, onMatchEnd } = rooms.options.hooks ?? {};
  const origin = { id, game, key, roomId };
  const hook = kind === "end" ? "onMatchEnd" : "onReport";
  const call = async (): Promise<void> => {
    try {
      await (kind === "end"
        ? onMatchEnd?.(withServer({ ...origin, result: data }, rooms.server))
        : onReport?.(withServer({ ...origin, data }, rooms.server)));
    } catch (thrown) {
      rooms.faults.recordHook(`${labelOf({ game, key })}: ${hook} failed, and will be called again`, thrown);
      throw thrown;
    }
    onResolved();
  };
  await rooms.deadlines.within(hook, call(), deadlineMs);
}
