import { type ReactNode, useState } from "react";
import { useRoom, useRoomEvent } from "tickwork/react";
import type { Notice } from "../rules/state.ts";
import { player, useSeat } from "./connection.ts";

const TROUBLE = {
  connecting: "Connecting…",
  reconnecting: "Connection lost. Reconnecting…",
  stopped: "The game has stopped.",
  outdated: "The game has been updated. Reloading…",
  closed: "Disconnected.",
};

/** What the room announces, and any trouble with the connection. */
export function Notices(): ReactNode {
  const seat = useSeat();
  const { status, error } = useRoom(player, () => null);
  const [toast, setToast] = useState<{ tick: number; text: string; tone: string }>();

  useRoomEvent<Notice>(player, (notice, { tick }) => {
    if (notice.type === "cleared") {
      setToast({ tick, text: `Wave ${notice.wave + 1} cleared! +${notice.bonus} gold`, tone: "good" });
    } else if (notice.seat === seat) {
      setToast({ tick, text: notice.reason, tone: "bad" });
    }
  });

  if (status !== "connected") {
    return (
      <p className="plate notice bad" role="alert">
        {TROUBLE[status]} {error?.message}
      </p>
    );
  }
  return (
    toast && (
      <p
        key={toast.tick}
        className={`plate notice toast ${toast.tone}`}
        role="status"
        onAnimationEnd={() => setToast(undefined)}
      >
        {toast.text}
      </p>
    )
  );
}
