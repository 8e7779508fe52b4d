import type { ReactNode } from "react";
import type { View } from "../rules/state.ts";
import { AS_STRANGER } from "./account.ts";
import { addressOf, send } from "./connection.ts";
import { Title } from "./title.tsx";
import { describeResult } from "./verdict.tsx";

export function Lobby({ view, room }: { view: View; room: string }): ReactNode {
  const { seats } = view.shell;
  const open = seats.filter(({ id }) => id === null).length;
  const ready = seats[view.seat]?.ready;
  const isAlone = open === seats.length - 1 && view.seat !== -1;

  return (
    <section className="lobby">
      <Title />
      <div className="choices">
        {/* For one who was offline when it ended. */}
        {view.result && <p>Last hand: {describeResult(view.result, view.you).join(". ")}</p>}
        <div className="actions">
          {isAlone && (
            <button type="button" className="primary" onClick={() => send({ type: "bots" })}>
              Play with bots
            </button>
          )}
          <button
            type="button"
            className={isAlone ? undefined : "primary"}
            disabled={ready || (view.seat === -1 && open === 0)}
            onClick={() => send({ type: "ready" })}
          >
            {ready ? "Waiting…" : "Ready"}
          </button>
        </div>
        {/* The keys of quick match's tables are not meant to be typed. */}
        {!view.isPublic && (
          <p>
            The table’s code is <output className="code">{room}</output>
          </p>
        )}
        <p>
          Send friends this page’s address, or{" "}
          <a href={addressOf(room) + AS_STRANGER} target="_blank" rel="noopener">
            open a second player
          </a>
          .
        </p>
      </div>
    </section>
  );
}
