import { Chess, DEFAULT_POSITION, type Move } from "chess.js";
import { type ReactNode, useEffect, useMemo, useState } from "react";
import { CLOCKS } from "../rules/clocks.ts";
import { type Action, other, turnOf, type View } from "../rules/state.ts";
import { Actions } from "./actions.tsx";
import { Board } from "./board.tsx";
import { Brand } from "./brand.tsx";
import { Invitation } from "./invitation.tsx";
import { Moves } from "./moves.tsx";
import { Player } from "./player.tsx";
import { headlineOf } from "./words.ts";

const UNCONFIRMED_MS = 3000;

interface Props {
  view: View;
  link: string;
  isConnected: boolean;
  send(action: Action): void;
  serverNow(): number;
}

export function Table({ view, link, isConnected, send, serverNow }: Props): ReactNode {
  const { phase, you, moves } = view;
  const played = useMemo(() => {
    const chess = new Chess();
    return moves.map((san) => chess.move(san));
  }, [moves]);
  // The player's own move shows at once.
  const [sent, setSent] = useState<{ ply: number; move: Move }>();
  const history = phase === "playing" && sent?.ply === moves.length ? [...played, sent.move] : played;
  // Looking back lasts until the next move.
  const [look, setLook] = useState<{ ply: number; of: number }>();
  const ply = look?.of === history.length ? look.ply : history.length;
  const lastMove: Move | undefined = history[ply - 1];
  const isYourTurn = phase === "playing" && you === turnOf(view) && history === played;
  const side = you ?? "w";
  const [headline, detail] = isConnected ? headlineOf(view) : ["Reconnecting…", "The clocks keep running."];

  useEffect(() => {
    document.title = isYourTurn ? "Your turn · Flagfall" : "Flagfall";
  }, [isYourTurn]);

  useEffect(() => {
    // After a crash it may have come before the move that it answered, and been ignored.
    const timer = sent && isConnected ? setTimeout(() => setSent(undefined), UNCONFIRMED_MS) : undefined;
    return () => clearTimeout(timer);
  }, [sent, isConnected]);

  function move(made: Move): void {
    setSent({ ply, move: made });
    send({ type: "move", ply, from: made.from, to: made.to, promotion: made.promotion });
  }

  return (
    <main className="game" data-phase={phase}>
      <header>
        <Brand />
        <span>
          {you === null && "Watching · "}
          {CLOCKS[view.clock].detail}
        </span>
      </header>
      <Player view={view} color={other(side)} place="far" serverNow={serverNow} />
      <div className="stage">
        <Board
          key={side}
          fen={lastMove?.after ?? DEFAULT_POSITION}
          lastMove={lastMove}
          side={side}
          onMove={isYourTurn && ply === moves.length ? move : undefined}
        />
        {phase === "waiting" && you && <Invitation link={link} send={send} />}
      </div>
      <Player view={view} color={side} place="near" serverNow={serverNow} />
      <aside>
        <p role="status" data-yours={isYourTurn}>
          <strong>{headline}</strong> <span>{detail}</span>
        </p>
        <Moves history={history} ply={ply} onLook={(at) => setLook({ ply: at, of: history.length })} />
        <Actions view={view} send={send} />
      </aside>
    </main>
  );
}
