import type { ReactElement } from "react";
import type { IncidentEntry } from "../api.ts";
import { PlayerName } from "./player-names.tsx";
import { ask } from "./server.ts";

const LABELS: Readonly<Record<IncidentEntry["kind"], string>> = {
  fault: "fault",
  desync: "desync",
  stopped: "stopped",
  verdict: "doctor",
  rejection: "rejected",
};

export interface IncidentsPanelProps {
  readonly entries: readonly IncidentEntry[];
  /** The room that is shown, whose ticks can be visited. */
  readonly roomId?: string;
  onVisit?(tick: number): void;
}

export function IncidentsPanel({ entries, roomId, onVisit }: IncidentsPanelProps): ReactElement {
  return (
    <div className="diary">
      <h2>
        Faults, desyncs and verdicts
        <button
          type="button"
          disabled={entries.length === 0}
          onClick={() => ask("diary/clear", {}, {}).catch(console.error)}
        >
          Clear
        </button>
      </h2>
      {entries.length === 0 && <p className="note">Nothing to report.</p>}
      {entries.map(({ id, kind, text, key, tick, sender, atMs, count, ...entry }) => (
        <article key={id} className={kind}>
          <header>
            <span className={`badge ${kind}`}>{LABELS[kind]}</span>
            {count > 1 && <span className="badge">×{count}</span>}
            {key !== undefined && <span>{key}</span>}
            {tick !== undefined && (
              <button
                type="button"
                className="link"
                disabled={entry.roomId !== roomId}
                onClick={() => onVisit?.(tick)}
              >
                tick {tick}
              </button>
            )}
            {sender !== undefined && (
              <span>
                from <PlayerName id={sender} />
              </span>
            )}
            {entry.isUndone && <span className="badge">undone by Apply</span>}
            <time>{new Date(atMs).toLocaleTimeString()}</time>
          </header>
          <pre>{text}</pre>
        </article>
      ))}
    </div>
  );
}
