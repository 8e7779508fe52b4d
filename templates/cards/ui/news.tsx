import { type ReactNode, useState } from "react";
import { useRoomEvent } from "tickwork/react";
import type { Notice, View } from "../rules/state.ts";
import { nameOf, player } from "./connection.ts";

/** The latest thing that the cards alone do not show. */
export function News({ view }: { view: View }): ReactNode {
  const [news, setNews] = useState({ tick: 0, text: "" });
  useRoomEvent<Notice>(player, (notice, { tick }) => setNews({ tick, text: describe(notice, view) }));
  return (
    <p key={news.tick} className="news" role="status">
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
