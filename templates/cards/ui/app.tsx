import { type ReactNode, useEffect } from "react";
import { explainProblem } from "tickwork/input";
import { useRoom } from "tickwork/react";
import type { View } from "../rules/state.ts";
import { Centre } from "./centre.tsx";
import { addressOf, player, WANTS_TABLE } from "./connection.ts";
import { Footer } from "./footer.tsx";
import { Hand } from "./hand.tsx";
import { Lobby } from "./lobby.tsx";
import { Menu } from "./menu.tsx";
import { News } from "./news.tsx";
import { Opponents } from "./opponents.tsx";
import { useSingleTaps } from "./single-taps.ts";
import { Verdict } from "./verdict.tsx";

/** Refusals in the game's own words. */
const messages = {
  "no-such-room": "No table has that code.",
  "room-full": "That table is full.",
  "too-many-guesses": "Too many wrong codes. Wait a minute.",
  ended: "That table has closed.",
  moved: "You sat down at another table.",
  replaced: "You sat down at this table in another tab.",
};

export function App(): ReactNode {
  return WANTS_TABLE ? <Connected /> : <Menu />;
}

function Connected(): ReactNode {
  // With a selector, even this one, an update that changes nothing renders nothing.
  const { state: view, client, status, error } = useRoom(player, (whole) => whole);
  const dropSecondTap = useSingleTaps();
  const problem = error && explainProblem(error, { messages }).message;
  if (status === "closed" && problem) return <Menu problem={problem} />;
  const notices: Partial<Record<typeof status, string>> = {
    connecting: "Connecting…",
    reconnecting: "You are offline. Reconnecting…",
    closed: "Leaving…",
  };
  return (
    <main data-phase={view?.shell.phase} onClickCapture={dropSecondTap}>
      {view && client && <Table view={view} room={client.room} />}
      {status !== "connected" && <p role="alert">{notices[status] ?? problem}</p>}
      <Footer view={view} />
    </main>
  );
}

function Table({ view, room }: { view: View; room: string }): ReactNode {
  // The address becomes an invitation.
  useEffect(() => history.replaceState(null, "", addressOf(room)), [room]);
  return (
    <>
      <Opponents view={view} />
      {view.shell.phase === "gathering" ? (
        <Lobby view={view} room={room} />
      ) : (
        <>
          <Centre view={view} />
          <News view={view} />
          {view.result ? <Verdict result={view.result} you={view.you} /> : <Hand view={view} />}
        </>
      )}
    </>
  );
}
