import { toJson } from "../../core/codec/plain.ts";
import type { Output } from "../../host/journal-writer.ts";
import type { RoomName, StoredReport } from "../store.ts";

/** A report or result as the store keeps it. */
export interface Dispatch extends Pick<Output, "kind" | "data"> {
  readonly key: string;
  readonly roomId: string;
}

/** What to store of a room's outputs: those that a hook waits for. */
export function reportsOf(
  outputs: readonly Output[],
  { game, key }: RoomName,
  roomId: string,
  hooks: readonly string[],
): StoredReport[] {
  return outputs
    .filter(({ kind }) => hooks.includes(kind === "end" ? "onMatchEnd" : "onReport"))
    .map(({ kind, serial, data }) => {
      // The data is written by itself, as it may be nested to the very limit.
      const head = JSON.stringify({ kind, key, roomId }).slice(0, -1);
      return { id: `${roomId}-${serial}`, game, json: `${head},"data":${toJson(data, "report")}}` };
    });
}
