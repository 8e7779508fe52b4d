import type { Move } from "chess.js";
import { type ReactNode, useEffect, useRef } from "react";
import { PIECE_NAMES, Piece } from "./piece.tsx";

const CHOICES = ["q", "r", "b", "n"] as const;

/** A dialog takes the keyboard's focus, closes on Escape, and gives the focus back. */
export function Promotion({
  moves,
  onChoose,
}: {
  moves: Move[];
  onChoose(move: Move | undefined): void;
}): ReactNode {
  const dialog = useRef<HTMLDialogElement>(null);
  // The tap that opened it ends in a click, which must not choose whatever is now under the finger.
  const isPressed = useRef(false);
  useEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog
      ref={dialog}
      className="promotion"
      aria-label="Promote to"
      onPointerDown={() => {
        isPressed.current = true;
      }}
      onClickCapture={(event) => event.detail > 0 && !isPressed.current && event.preventDefault()}
      onClose={({ currentTarget }) =>
        onChoose(moves.find((move) => move.promotion === currentTarget.returnValue))
      }
    >
      <form method="dialog">
        {CHOICES.map((type) => (
          <button key={type} type="submit" value={type} aria-label={PIECE_NAMES[type]}>
            <Piece type={type} color={moves[0].color} />
          </button>
        ))}
        <button type="submit" className="quiet">
          Cancel
        </button>
      </form>
    </dialog>
  );
}
