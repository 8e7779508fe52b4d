import { type ReactNode, useState } from "react";
import { type Action, other, type View } from "../rules/state.ts";
import { LOBBY, linkTo } from "./links.ts";

export function Actions({ view, send }: { view: View; send(action: Action): void }): ReactNode {
  const { phase, you, drawOffer, seats, clock } = view;
  const [isResigning, setIsResigning] = useState(false);
  const button = (label: string, onClick: () => void, className?: string): ReactNode => (
    <button type="button" className={className} onClick={onClick}>
      {label}
    </button>
  );

  if (you === null || phase !== "playing") {
    return (
      <footer>
        <a className="button" href={LOBBY}>
          Lobby
        </a>
        {phase === "waiting" && you ? (
          button("Cancel game", () => send({ type: "resign" }))
        ) : (
          <a className="button primary" href={`${linkTo("new")}?clock=${clock}`}>
            New game
          </a>
        )}
      </footer>
    );
  }
  if (isResigning) {
    return (
      <footer>
        {button("Yes, resign", () => send({ type: "resign" }), "danger")}
        {button("Play on", () => setIsResigning(false))}
      </footer>
    );
  }
  if (drawOffer === other(you)) {
    return (
      <footer>
        {button("Accept draw", () => send({ type: "draw" }), "primary")}
        {button("Decline", () => send({ type: "decline" }))}
      </footer>
    );
  }
  return (
    <footer>
      <button
        type="button"
        disabled={drawOffer === you || seats[other(you)]?.isComputer}
        onClick={() => send({ type: "draw" })}
      >
        {drawOffer === you ? "Draw offered" : "Offer draw"}
      </button>
      {button("Resign", () => setIsResigning(true))}
    </footer>
  );
}
