import { type ReactNode, useRef } from "react";
import { useRoom } from "tickwork/react";
import { mayRestart } from "../rules/seating.ts";
import { OWN_ROOM_URL, player, sendOrder } from "./connection.ts";

/** The way out of a game under way. It asks first, since starting afresh throws the game away. */
export function NewGame(): ReactNode {
  const { state: isAlone } = useRoom(player, (state, client) => mayRestart(state, client.id));
  const dialog = useRef<HTMLDialogElement>(null);
  return (
    <>
      <button type="button" className="plate new-game" onClick={() => dialog.current?.showModal()}>
        New game
      </button>
      <dialog ref={dialog} className="card" aria-label="New game">
        <h1>New game?</h1>
        <p>{isAlone ? "This game will be lost." : "This game goes on without you."}</p>
        <form method="dialog" className="actions">
          <button type="submit" className="button quiet">
            Stay here
          </button>
          <button
            type="submit"
            className="button"
            onClick={() => (isAlone ? sendOrder({ type: "restart" }) : location.assign(OWN_ROOM_URL))}
          >
            {isAlone ? "Start afresh" : "Start your own game"}
          </button>
        </form>
      </dialog>
    </>
  );
}
