import { useState } from "react";
import type { Overview, RoomSummary } from "../../../runtime/runner/measurements.ts";
import { type FramePlayers, useFramePlayers } from "./player-names.tsx";
import { ask, useLoaded } from "./server.ts";

/** The room list, and which room the panels show. */
export interface ShownRoom {
  readonly overview: Overview | undefined;
  readonly error: string | undefined;
  readonly room: RoomSummary | undefined;
  readonly players: FramePlayers;
  choose(id: string): void;
  /** Stays on a room whose past is being looked at. */
  hold(id: string | undefined): void;
  /** Goes wherever the frames go. */
  follow(): void;
}

export function useShownRoom(search: string): ShownRoom {
  const [chosenId, choose] = useState<string>();
  const [heldId, hold] = useState<string>();
  const [shown, show] = useState("");
  const { value: overview, error } = useLoaded(
    () => ask<Overview>("overview", { search, shown }),
    JSON.stringify([search, shown]),
    500,
  );
  const players = useFramePlayers(overview?.pages !== undefined);
  const framesRooms = players.linked.map(({ roomId }) => roomId);
  const wanted = chosenId ?? heldId ?? roomToFollow(framesRooms, overview) ?? "";
  if (wanted !== shown) show(wanted);
  const follow = (): void => {
    choose(undefined);
    hold(undefined);
  };
  return { overview, error, room: overview?.shown, players, choose, hold, follow };
}

/** The list is sorted by players, so what is shown is held on to until the frames or its players have left it. */
function roomToFollow(framesRooms: readonly string[], overview: Overview | undefined): string | undefined {
  const shown = overview?.shown;
  if (framesRooms.length > 0) return framesRooms.find((id) => id === shown?.id) ?? framesRooms[0];
  const busy =
    shown?.peers === 0 && shown.status !== "ended" && overview?.rooms.find(({ peers }) => peers > 0);
  return (busy || shown)?.id;
}
