import { type ReactNode, useState } from "react";
import { useRoom } from "tickwork/react";
import type { BotSwitch } from "./bot.tsx";
import { OWN_ROOM_URL, player, sendOrder, useSeat } from "./connection.ts";
import { CreepPortrait } from "./icons.tsx";
import { Seats } from "./seats.tsx";

export function Lobby({ bot }: { bot: BotSwitch }): ReactNode {
  const seat = useSeat();
  const { state: seats = [] } = useRoom(player, (state) => state.shell.seats);
  const alone = seat !== -1 && seats.some(({ id }) => id === null);
  const ready = seats[seat]?.ready;

  function playWithBot(): void {
    bot.set(true);
    sendOrder({ type: "ready" });
  }

  return (
    <section className="card">
      <div className="parade">
        {(["mite", "slime", "king", "brute", "runner"] as const).map((kind) => (
          <CreepPortrait key={kind} kind={kind} />
        ))}
      </div>
      <h1>Slime Siege</h1>
      <p>Two defenders, one purse, five waves. Build towers and keep the slimes from the castle.</p>
      <Seats bot={bot} />
      <div className="actions">
        {alone && (
          <button type="button" className="button" onClick={playWithBot}>
            Play with a bot
          </button>
        )}
        {seat !== -1 && (
          <button
            type="button"
            className={alone ? "button quiet" : "button"}
            disabled={ready}
            onClick={() => sendOrder({ type: "ready" })}
          >
            {ready ? "Waiting for a teammate…" : "Ready"}
          </button>
        )}
      </div>
      {alone && <Invitation />}
      {!alone && seat !== -1 && (
        <p className="invitation">
          <a href={OWN_ROOM_URL}>Start your own game</a>
        </p>
      )}
    </section>
  );
}

function Invitation(): ReactNode {
  const [copied, setCopied] = useState(false);

  async function copy(): Promise<void> {
    try {
      await navigator.clipboard.writeText(location.href);
      setCopied(true);
    } catch {
      // A page served over plain HTTP, as on a home network, has no clipboard.
      prompt("Send this link to a friend", location.href);
    }
  }

  return (
    <p className="invitation">
      <button type="button" onClick={copy}>
        {copied ? "Link copied ✓" : "Copy invite link"}
      </button>
      <a href={location.href} target="_blank" rel="noopener">
        Open a second player
      </a>
    </p>
  );
}
