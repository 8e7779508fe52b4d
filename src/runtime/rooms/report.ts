import { toJson } from "../../core/codec/plain.ts";
import type { Output } from "../../host/journal-writer.ts";
import type { Claimed, RoomName, StoredReport } from "../store.ts";

/** A report or result as the store keeps it. */
export interface Dispatch extends Pick<Output, "kind" | "data"> {
  readonly key: string;
  readonly roomId: string;
}

/** What to store of a room's outputs: all but those that no hook waits for. */
export function reportsOf(
  outputs: readonly Output[],
  { game, key }: RoomName,
  { id: roomId, epoch }: Pick<Claimed, "id" | "epoch">,
  hooks: readonly string[],
): StoredReport[] {
  return outputs
    .filter(({ kind }) =>
      kind === "end" ? hooks.includes("onMatchEnd") : kind !== "report" || hooks.includes("onReport"),
    )
    .map(({ kind, serial, data }) => {
      // The data is written by itself, as it may be nested to the very limit.
      const head = JSON.stringify({ kind, key, roomId }).slice(0, -1);
      // If the store forgets a tick, a later claim runs it again and may report something else.
      return {
        id: `${roomId}-${serial}.${epoch.toString(36)}`,
        game,
        json: `${head},"data":${toJson(data, "report")}}`,
      };
    });
}
