import { type ReactNode, useEffect, useState } from "react";
import type { ConnectOptions } from "tickwork/client";
import { explainProblem } from "tickwork/input";
import { useRoom } from "tickwork/react";
import type room from "../room.ts";
import { MOST_OPEN_GAMES } from "../rules/record.ts";
import { TOKEN } from "./account.ts";
import { Brand } from "./brand.tsx";
import { LOBBY, linkTo } from "./links.ts";
import { Table } from "./table.tsx";

/** Whoever cannot have a seat watches. */
const NO_SEAT = ["room-locked", "room-full", "kicked", "not-admitted"];
/** Refusals in the game's own words. */
const messages = {
  "no-such-room": "There is no such game. It was cancelled, or the link is mistyped.",
  ended: "This game was cancelled.",
  replaced: "You opened this game in another tab.",
  "not-admitted": `You have ${MOST_OPEN_GAMES} games going. Finish one first.`,
  "room-full": "This game has all the spectators that it can hold.",
};

/** The lobby's form leads to `game/new`, and its query says what is wanted. */
const asked = new URLSearchParams(location.search);

function search(): ConnectOptions {
  const clock = asked.get("clock") ?? "blitz";
  const where = { clock, "status.phase": "waiting" };
  return {
    options: { clock },
    find: asked.get("find") === "private" ? { kind: "private" } : { kind: "quick", where },
  };
}

export function Game({ gameKey }: { gameKey: string }): ReactNode {
  const [watched, setWatched] = useState<string>();
  const place = gameKey === "new" && !watched ? search() : { room: watched ?? gameKey, create: false };
  const { state, client, status, error, sendEvent } = useRoom<typeof room>(undefined, {
    ...place,
    game: "chess",
    token: TOKEN,
    spectate: watched !== undefined,
    onOutdated: () => location.reload(),
  });
  const key = client?.room;
  const mustWatch = !watched && Boolean(key) && NO_SEAT.includes(error?.code ?? "");

  useEffect(() => {
    if (mustWatch) setWatched(key);
    // The address becomes the invitation.
    if (key && status === "connected") history.replaceState(null, "", linkTo(key));
  }, [mustWatch, key, status]);

  if (client && state && key && status !== "closed")
    return (
      <Table
        view={state}
        link={linkTo(key)}
        isConnected={status === "connected"}
        send={sendEvent}
        serverNow={client.serverNow}
      />
    );
  const problem = status === "closed" && !mustWatch ? explainProblem(error, { messages }).message : undefined;
  return (
    <main className="notice" data-phase={problem ? "closed" : undefined}>
      <Brand />
      <p role="status">{problem || "Connecting…"}</p>
      {problem && (
        <footer>
          <a className="button primary" href={LOBBY}>
            To the lobby
          </a>
          <button type="button" onClick={() => location.reload()}>
            Try again
          </button>
        </footer>
      )}
    </main>
  );
}
