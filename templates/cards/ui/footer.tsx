import { type ReactNode, useRef } from "react";
import type { View } from "../rules/state.ts";
import { chipsText, player } from "./connection.ts";

async function leave(): Promise<void> {
  // A page that went first might take its goodbye with it, and the table would wait for it.
  await player.getSnapshot().client?.leave();
  location.assign("./");
}

/** The player's own name and chips, and the way out. */
export function Footer({ view }: { view: View | undefined }): ReactNode {
  const question = useRef<HTMLDialogElement>(null);
  const me = view?.players[view.seat];
  const isInHand = Boolean(view?.hand.length);
  return (
    <footer className="account">
      <span>{me && `${me.name} · ${chipsText(me.chips)}`}</span>
      <button type="button" onClick={() => (isInHand ? question.current?.showModal() : leave())}>
        Leave
      </button>
      {isInHand && (
        <dialog ref={question} aria-labelledby="question">
          <p id="question">If you leave now, you give up this hand.</p>
          <form method="dialog" className="actions">
            <button type="submit" className="primary">
              Play on
            </button>
            <button type="submit" onClick={leave}>
              Give up
            </button>
          </form>
        </dialog>
      )}
    </footer>
  );
}
