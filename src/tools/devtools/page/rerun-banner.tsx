import { type ReactElement, useEffect, useRef } from "react";
import { IconButton } from "./icon.tsx";
import { formatCount } from "./units.ts";
import type { TimeTravel } from "./use-time-travel.ts";

/** How a rerun came out, or why the last command failed. While a rerun is shown, each edit runs it again. */
export function RerunBanner({ travel }: { readonly travel: TimeTravel }): ReactElement | null {
  const { rerun, error, controls, isBusy } = travel;
  const triedCode = useRef<string>(undefined);
  useEffect(() => {
    if (!rerun || isBusy || controls?.code === rerun.code || controls?.code === triedCode.current) return;
    triedCode.current = controls?.code;
    travel.startRerun();
  });
  if (!rerun && !error) return null;
  const goTo = (tick: number): ReactElement => (
    <button type="button" className="link" onClick={() => travel.scrub(tick)}>
      tick {tick}
    </button>
  );
  return (
    <section className={error || rerun?.fault ? "banner bad" : "banner"} aria-label="Rerun">
      <header>
        <b>
          {rerun
            ? `Ticks ${rerun.startTick + 1} to ${rerun.lastTick}, under the current code`
            : "That did not work"}
        </b>
        {rerun?.difference && !rerun.fault && (
          <button
            type="button"
            disabled={isBusy}
            onClick={travel.adoptRerun}
            title="Give the live room the state that the rerun ended in"
          >
            Apply to room
          </button>
        )}
        <IconButton icon="close" label="Back to the room" onClick={travel.dismiss} />
      </header>
      {error && <pre role="alert">{error}</pre>}
      {rerun?.fault && (
        <pre>
          {formatCount(rerun.fault.count, "tick")} threw, first {goTo(rerun.fault.tick)}: {rerun.fault.text}
        </pre>
      )}
      {rerun?.difference && (
        <p>
          First differs at {goTo(rerun.difference.tick)}: {rerun.difference.text}.
        </p>
      )}
      {rerun && !rerun.difference && (
        <p>Every tick came out as it was recorded. Save an edit, and this runs again.</p>
      )}
    </section>
  );
}
