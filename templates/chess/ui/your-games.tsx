import type { ReactNode } from "react";
import { explainProblem } from "tickwork/input";
import { createRoomHandle, useRoom } from "tickwork/react";
import type inbox from "../inbox.ts";
import { CLOCKS } from "../rules/clocks.ts";
import type { Summary } from "../rules/news.ts";
import { isOpen, type PlayerRecord } from "../rules/record.ts";
import { INBOX, TOKEN } from "./account.ts";
import { linkTo } from "./links.ts";
import { gainText } from "./words.ts";

const FINISHED_SHOWN = 5;
const LABELS: Record<Summary["state"], string> = {
  waiting: "Waiting",
  playing: "Playing",
  "your-turn": "Your turn",
  won: "Won",
  lost: "Lost",
  drawn: "Drawn",
  aborted: "Called off",
};

const ownInbox = createRoomHandle<typeof inbox>(undefined, {
  game: "chess-inbox",
  room: INBOX,
  token: TOKEN,
  onOutdated: () => location.reload(),
});

/** The player's rating and games, as they change, and why if they no longer do. */
export function useRecord(): { record: PlayerRecord | undefined; problem: string | undefined } {
  const { state, status, error } = useRoom(ownInbox, ({ record }) => record);
  const messages = {
    replaced: "The lobby is open in another tab, so your games are not kept up to date here.",
  };
  const problem = status === "closed" ? explainProblem(error, { messages }).message : undefined;
  return { record: state ?? undefined, problem };
}

export function YourGames({ record }: { record: PlayerRecord | undefined }): ReactNode {
  const all = record?.games.filter(({ state }) => state !== "aborted") ?? [];
  const games = [...all.filter(isOpen), ...all.filter((game) => !isOpen(game)).slice(0, FINISHED_SHOWN)];
  return (
    <section className="yours">
      <h2>Your games</h2>
      {record && games.length === 0 && <p className="empty">Games that you start or finish are kept here.</p>}
      {games.map(({ key, opponent, clock, state, gain }) => (
        <a key={key} className="row" href={linkTo(key)}>
          <b>{opponent ?? "No opponent yet"}</b>
          <small>{CLOCKS[clock].detail}</small>
          <span className={`tag ${state}`}>
            {LABELS[state]} {gain !== 0 && gainText(gain)}
          </span>
        </a>
      ))}
    </section>
  );
}
