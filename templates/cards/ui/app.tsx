import { type ReactNode, useEffect, useState } from "react";
import { useRoom } from "tickwork/react";
import { playAsBot } from "../bot.ts";
import { Centre } from "./centre.tsx";
import { newPlayer, player, ROOM_NAME } from "./connection.ts";
import { Hand } from "./hand.tsx";
import { Lobby } from "./lobby.tsx";
import { News } from "./news.tsx";
import { Opponents } from "./opponents.tsx";

const BOTS_KEY = `crazy-eights bots ${ROOM_NAME}`;

export function App(): ReactNode {
  // With a selector, even this one, an update that changes nothing renders nothing.
  const { state: view, status, error } = useRoom(player, (whole) => whole);
  // Remembered, so that the bots come back after a reload.
  const [bots, setBots] = useState(() => Number(sessionStorage.getItem(BOTS_KEY)));
  useEffect(() => sessionStorage.setItem(BOTS_KEY, String(bots)), [bots]);

  return (
    <main data-phase={view?.shell.phase}>
      {view && <Opponents view={view} />}
      {view?.shell.phase === "gathering" && <Lobby view={view} bots={bots} setBots={setBots} />}
      {view && view.shell.phase !== "gathering" && (
        <>
          <Centre view={view} />
          <News view={view} />
          <Hand view={view} />
        </>
      )}
      {view && [1, 2, 3].slice(0, bots).map((number) => <Bot key={number} />)}
      {status !== "connected" && <p role="alert">{error?.message ?? `${status}…`}</p>}
    </main>
  );
}

/** Another player in this page, for as long as it is mounted. */
function Bot(): ReactNode {
  const [handle] = useState(newPlayer);
  const { client } = useRoom(handle, () => null);
  useEffect(() => client && playAsBot(client), [client]);
  return null;
}
