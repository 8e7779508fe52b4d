import { type ReactNode, useState } from "react";
import { useRoomEvent } from "tickwork/react";
import { GRACE_MS, type Notice, type View } from "../rules/state.ts";
import { nameOf, player } from "./connection.ts";

/** The latest thing that the cards alone do not show. */
export function News({ view }: { view: View }): ReactNode {
  const [news, setNews] = useState({ tick: 0, text: "" });
  useRoomEvent<Notice>(player, (notice, { tick }) => setNews({ tick, text: describe(notice, view) }));
  const offline = view.players.find(
    (player, seat) => player?.isOnline === false && !view.shell.seats[seat].abandoned,
  );
  if (offline && !view.result) {
    return (
      <p className="news" role="status">
        {offline.name} is offline. Their seat is kept for {GRACE_MS / 1000} s.
      </p>
    );
  }
  return (
    <p key={news.tick} className="news fading" role="status">
      {news.text}
    </p>
  );
}

function describe(notice: Notice, view: View): string {
  switch (notice.type) {
    case "took":
      return `${nameOf(notice.seat, view)} drew ${notice.count}`;
    case "skipped":
      return `${nameOf(notice.seat, view)} lost a turn`;
    case "drew":
      return notice.cards.length > 0 ? `You drew the ${notice.cards.join(" and the ")}` : "The deck is empty";
    case "refused":
      return notice.reason;
  }
}
