import type { Move } from "chess.js";
import type { ReactNode } from "react";

function reveal(button: HTMLElement | null): void {
  const list = button?.closest("ol");
  // Not `scrollIntoView`, which would move a phone's whole page too.
  if (button)
    list?.scrollTo(button.offsetLeft - list.clientWidth / 2, button.offsetTop - list.clientHeight / 2);
}

interface Props {
  history: readonly Move[];
  /** How many of them the board shows. */
  ply: number;
  onLook(ply: number): void;
}

export function Moves({ history, ply, onLook }: Props): ReactNode {
  const step = (label: string, sign: string, to: number): ReactNode => (
    <button
      type="button"
      aria-label={label}
      disabled={to < 0 || to > history.length}
      onClick={() => onLook(to)}
    >
      {sign}
    </button>
  );
  return (
    <nav className="moves" aria-label="Moves">
      {step("Back a move", "‹", ply - 1)}
      <ol>
        {history.map(({ san, after }, index) => (
          <li key={after} data-number={index % 2 === 0 ? index / 2 + 1 : undefined}>
            <button
              type="button"
              tabIndex={-1}
              ref={index + 1 === ply ? reveal : undefined}
              aria-current={index + 1 === ply}
              onClick={() => onLook(index + 1)}
            >
              {san}
            </button>
          </li>
        ))}
      </ol>
      {step("On a move", "›", ply + 1)}
    </nav>
  );
}
