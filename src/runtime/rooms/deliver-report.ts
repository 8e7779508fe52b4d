import type { Request } from "../../host/pending-requests.ts";
import { withServer } from "../server-handle.ts";
import type { StoredReport } from "../store.ts";
import type { Arrival } from "../transfers/transfer-entries.ts";
import { deliverArrival } from "../transfers/transfers.ts";
import type { GameRooms } from "./game-rooms.ts";
import type { Dispatch } from "./report.ts";
import { labelOf } from "./room-key.ts";
import type { Services } from "./services.ts";

/** Calls the author's hook with a report or a result. It rejects, once that is logged, if the hook does or is too slow. */
export async function deliverReport(
  rooms: GameRooms,
  { id, game, json }: StoredReport,
  services: Services,
  deadlineMs: number,
  onResolved: () => void,
): Promise<void> {
  const { kind, data, key, roomId }: Dispatch = JSON.parse(json);
  if (kind === "arrival") return deliverArrival({ game, key }, data as Arrival, rooms, services);
  if (kind === "request") return void (await rooms.requests.run({ game, key }, roomId, data as Request));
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
