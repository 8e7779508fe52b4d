import { type ReactNode, useEffect, useState } from "react";
import { useRoom } from "tickwork/react";
import { playAsBot } from "../bot.ts";
import type { View } from "../rules/state.ts";
import { Centre } from "./centre.tsx";
import { addressOf, chipsText, newBot, player, WANTS_TABLE } from "./connection.ts";
import { Hand } from "./hand.tsx";
import { Lobby } from "./lobby.tsx";
import { Menu } from "./menu.tsx";
import { News } from "./news.tsx";
import { Opponents } from "./opponents.tsx";

const BOT_NAMES = ["Fox", "Owl", "Hare"];
/** Refusals in the game's own words. */
const PROBLEMS: Record<string, string> = {
  "no-such-room": "No table has that code.",
  "room-full": "That table is full.",
  "too-many-guesses": "Too many wrong codes. Wait a minute.",
  moved: "You sat down at another table.",
  replaced: "You sat down at this table in another tab.",
};

export function App(): ReactNode {
  return WANTS_TABLE ? <Connected /> : <Menu />;
}

function Connected(): ReactNode {
  // With a selector, even this one, an update that changes nothing renders nothing.
  const { state: view, client, status, error } = useRoom(player, (whole) => whole);
  if (status === "closed") return <Menu problem={PROBLEMS[error?.code ?? ""] ?? error?.message} />;
  return (
    <main data-phase={view?.shell.phase}>
      {view && client && <Table view={view} room={client.room} />}
      {status !== "connected" && <p role="alert">{error?.message ?? `${status}…`}</p>}
    </main>
  );
}

function Table({ view, room }: { view: View; room: string }): ReactNode {
  // Remembered, so that the bots come back after a reload.
  const botsKey = `crazy-eights bots ${room}`;
  const [bots, setBots] = useState(() => Number(sessionStorage.getItem(botsKey)));
  useEffect(() => sessionStorage.setItem(botsKey, String(bots)), [botsKey, bots]);
  // The address becomes an invitation.
  useEffect(() => history.replaceState(null, "", addressOf(room)), [room]);
  const me = view.players[view.seat];

  return (
    <>
      <Opponents view={view} />
      {view.shell.phase === "gathering" ? (
        <Lobby view={view} room={room} bots={bots} setBots={setBots} />
      ) : (
        <>
          <Centre view={view} />
          <News view={view} />
          <Hand view={view} />
        </>
      )}
      <footer className="account">
        <span>{me && `${me.name} · ${chipsText(me.chips)}`}</span>
        <a href="./" onClick={() => player.getSnapshot().client?.leave()}>
          Leave
        </a>
      </footer>
      {BOT_NAMES.slice(0, bots).map((name) => (
        <Bot key={name} name={name} room={room} />
      ))}
    </>
  );
}

/** Another player in this page, for as long as it is mounted. */
function Bot({ name, room }: { name: string; room: string }): ReactNode {
  const [handle] = useState(() => newBot(name, room));
  const { client } = useRoom(handle, () => null);
  useEffect(() => client && playAsBot(client), [client]);
  return null;
}
