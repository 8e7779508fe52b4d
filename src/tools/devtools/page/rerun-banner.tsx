import type { ReactElement } from "react";
import { IconButton } from "./icon.tsx";
import { formatCount } from "./units.ts";
import type { TimeTravel } from "./use-time-travel.ts";

export interface RerunBannerProps {
  readonly travel: TimeTravel;
  /** Of the room's faults that the Log has. */
  readonly faultTicks: readonly number[];
}

/** How a rerun came out and under which code, or why the last command failed. */
export function RerunBanner({ travel, faultTicks }: RerunBannerProps): ReactElement | null {
  const { rerun, error, controls, isBusy, isInMemory } = travel;
  if (!rerun && !error) return null;
  const rejection = rerun && controls?.rejection;
  const isRunningCode = rerun?.code === controls?.code;
  const code = !isRunningCode ? "earlier code" : rejection ? "the last accepted code" : "the current code";
  const isNews = rerun && !rerun.fault && (rerun.difference || rerun.mended);
  const missedTick = Math.max(...faultTicks.filter((tick) => rerun && tick <= rerun.startTick));
  const goTo = (tick: number): ReactElement => (
    <button type="button" className="link" onClick={() => travel.scrub(tick)}>
      tick {tick}
    </button>
  );
  return (
    <section className={error || rejection || rerun?.fault ? "banner bad" : "banner"} aria-label="Rerun">
      <header>
        <b>
          {rerun ? `Ticks ${rerun.startTick + 1} to ${rerun.lastTick}, under ${code}` : "That did not work"}
        </b>
        {isNews && isInMemory && (
          <button
            type="button"
            disabled={isBusy || !isRunningCode}
            onClick={travel.applyRerun}
            title="Make this the room's past, and give the room the state that it ends in"
          >
            Apply to room
          </button>
        )}
        <IconButton icon="close" label="Back to the room" onClick={travel.dismiss} />
      </header>
      {error && <pre role="alert">{error}</pre>}
      {rejection && <pre role="alert">{rejection}</pre>}
      {rerun?.fault && (
        <pre>
          {formatCount(rerun.fault.count, "tick")} threw, first {goTo(rerun.fault.tick)}: {rerun.fault.text}
        </pre>
      )}
      {rerun?.mended && (
        <p>
          No longer throws in {formatCount(rerun.mended.count, "tick")}, first {goTo(rerun.mended.tick)}.
        </p>
      )}
      {rerun?.difference && (
        <p>
          First differs at {goTo(rerun.difference.tick)}: {rerun.difference.text}.
        </p>
      )}
      {rerun?.notes.map(({ tick, text }) => (
        <p key={text}>
          At {goTo(tick)}: {text}
        </p>
      ))}
      {rerun && !rerun.fault && !isNews && (
        <p>Every tick came out as it was recorded. Save an edit, and this runs again.</p>
      )}
      {missedTick >= 0 && (
        <p>
          Tick {missedTick} threw before these.{" "}
          <button
            type="button"
            className="link"
            disabled={isBusy}
            onClick={() => travel.startRerun(missedTick - 1)}
          >
            Rerun from there
          </button>
        </p>
      )}
      {isNews && !isInMemory && <p>The room is no longer running, so this cannot be applied.</p>}
    </section>
  );
}
