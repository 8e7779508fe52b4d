import { type ReactNode, useEffect, useRef, useState } from "react";
import { showStatus } from "tickwork/input";
import { useRoom, useRoomEvent } from "tickwork/react";
import type { Notice } from "../rules/state.ts";
import { player, useSeat } from "./connection.ts";

/** What the room announces. */
export function Notices(): ReactNode {
  const seat = useSeat();
  const [toast, setToast] = useState<{ tick: number; text: string; tone: string }>();

  useRoomEvent<Notice>(player, (notice, { tick }) => {
    if (notice.type === "cleared") {
      setToast({ tick, text: `Wave ${notice.wave + 1} cleared! +${notice.bonus} gold`, tone: "good" });
    } else if (notice.seat === seat) {
      setToast({ tick, text: notice.reason, tone: "bad" });
    }
  });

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

/** Any trouble with the connection, and the ways on from it. */
export function Trouble(): ReactNode {
  const { client } = useRoom(player, () => null);
  const element = useRef<HTMLDivElement>(null);
  useEffect(() => client && showStatus(element.current as HTMLElement, client), [client]);
  return <div ref={element} className="notice trouble" role="alert" />;
}
