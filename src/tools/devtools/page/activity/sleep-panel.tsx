import type { ReactElement } from "react";
import type { Wakefulness } from "../../../../runtime/runner/room-tap.ts";
import type { SleepView } from "../../activity/api.ts";
import { PlayerName } from "../player-names.tsx";
import { formatCount } from "../units.ts";
import { type PanelProps, SpanLists, TickLink } from "./parts.tsx";
import { formatDue, formatDuration, formatTime } from "./times.ts";

const STATES: Readonly<Record<Wakefulness, readonly [title: string, reason: string]>> = {
  asleep: ["Asleep", "Its ticks would do nothing, so they are counted and not run."],
  empty: ["Empty", "With no players it runs no ticks."],
  ended: ["Ended", "It runs no more ticks."],
  stopped: ["Stopped", "It goes on when new code arrives. The Log says why it stopped."],
  paused: ["Awake", "It could sleep, but the devtools are stepping it."],
  world: ["Awake", "A world with players never sleeps."],
  view: [
    "Awake",
    "It cannot sleep, because view may read the tick: it has a third parameter, a rest parameter or a default. Write view(state, id).",
  ],
  time: [
    "Awake",
    "It cannot sleep, because this tick read ctx.tick, ctx.time, ctx.now or a random number, or rewound to something that was moving. Read them only where an entry needs them, and set a timer for a deadline.",
  ],
  state: [
    "Awake",
    "It cannot sleep, because this tick changed the state. Set a timer in place of a countdown.",
  ],
  emitted: ["Awake", "It cannot sleep, because this tick emitted an event or asked something of the server."],
  entry: [
    "Awake",
    "This tick had a join, a leave, an event, a reply or a timer. It may sleep after a tick with none.",
  ],
  fault: ["Awake", "This tick threw. The Log has the error."],
  waiting: ["Awake", "An input is waiting for a later tick, or a player's link has just changed."],
  clients: ["Awake", "The game is at rest, and a client has yet to be sent all of it."],
};

export function SleepPanel({ view, nowMs, onVisit }: PanelProps<SleepView>): ReactElement {
  const { state, since, nextTimer, requestCount, sleeps } = view;
  const [title, reason] = STATES[state];
  return (
    <>
      <div className="summary" role="status">
        <h3>{title}</h3>
        {since && (
          <p>
            Since <TickLink tick={since.tick} onVisit={onVisit} /> at {formatTime(since.atMs)}, for{" "}
            {formatDuration(nowMs - since.atMs)}
          </p>
        )}
        <p>{reason}</p>
      </div>
      {(state === "asleep" || state === "empty") && (
        <section aria-label="What will wake it">
          <h2>What will wake it</h2>
          <ul>
            {nextTimer && (
              <li>
                The timer <b>{nextTimer.name}</b>, {formatDue(nextTimer.dueAtMs, nowMs)}
              </li>
            )}
            {requestCount > 0 && <li>A reply: {formatCount(requestCount, "request")} under way</li>}
            <li>
              {state === "empty"
                ? "A join, or an event from the server"
                : "Any input or event, a join, a leave, or a link that drops or comes back"}
            </li>
          </ul>
        </section>
      )}
      <SpanLists view={sleeps} closed="Earlier sleeps">
        {({ from, to = from, end }) => (
          <>
            <header>
              <span>
                Woken by {end?.cause} {end?.player !== undefined && <PlayerName id={end.player} />}
              </span>
              <time>{formatDuration(to.atMs - from.atMs)}</time>
            </header>
            <p>
              From <TickLink tick={from.tick} onVisit={onVisit} /> to{" "}
              <TickLink tick={to.tick} onVisit={onVisit} />
            </p>
          </>
        )}
      </SpanLists>
    </>
  );
}
