import type { ReactElement } from "react";
import type { RoomSummary } from "../../../runtime/runner/measurements.ts";
import type { Happening, StateQuery, StateView, TreeRow } from "../api.ts";
import { Entities } from "./entities.tsx";
import { Icon } from "./icon.tsx";
import { PlayerName, usePlayerNames } from "./player-names.tsx";
import { ask, queryOf, useLoaded } from "./server.ts";
import type { TimeTravel } from "./use-time-travel.ts";

const PAGE_ROWS = 50;

/** What is unfolded, and which entities are listed. */
export type Focus = Pick<StateQuery, "shown" | "component" | "firstEntity">;

export interface StatePanelProps {
  readonly room: RoomSummary;
  readonly travel: TimeTravel;
  readonly focus: Focus;
  onFocus(focus: Focus): void;
}

export function StatePanel({ room, travel, focus, onFocus }: StatePanelProps): ReactElement {
  const query: StateQuery = {
    tick: travel.pastTick,
    rerun: travel.rerun?.id,
    ...focus,
  };
  const { value, error } = useLoaded(
    () => ask<StateView>("state", queryOf(room), query),
    JSON.stringify([query, travel.edition]),
    travel.pastTick === undefined ? 200 : undefined,
  );
  // What came before an error is of another tick.
  const view = error === undefined ? value : undefined;
  const show = (path: string, count: number): void =>
    onFocus({ ...focus, shown: [...new Map(focus.shown).set(path, count)] });
  return (
    <div className="state" data-tick={view?.tick}>
      {error && <pre className="banner bad">{error}</pre>}
      <div className="tree">
        {view?.tree.map((row) => (
          <Row key={row.type === "more" ? `more ${row.path}` : row.path} row={row} onShow={show} />
        ))}
      </div>
      {view?.entities && (
        <Entities
          table={view.entities}
          component={focus.component}
          onFilter={(filter) => onFocus({ shown: focus.shown, ...filter })}
        />
      )}
      {view?.happenings && <Happenings tick={view.tick} happenings={view.happenings} />}
    </div>
  );
}

function Row({
  row,
  onShow,
}: {
  readonly row: TreeRow;
  onShow(path: string, count: number): void;
}): ReactElement {
  const { path, depth, key, type, text, shown, recorded } = row;
  const style = { paddingLeft: 24 + 14 * depth };
  const named = [...usePlayerNames()].filter(([id]) => key === id || text.includes(`"${id}"`));
  const content = (
    <>
      {type !== "more" && <span className="key">{key}</span>}
      {named.length === 1 && <small>{named[0][1]}</small>}
      <span className={type}>{text}</span>
      {recorded !== undefined && type !== "branch" && <del title="As it was recorded">{recorded}</del>}
    </>
  );
  const className = recorded === undefined ? "row" : "row differs";
  if (shown === undefined) {
    return (
      <div className={className} style={style}>
        {content}
      </div>
    );
  }
  const next = type === "more" ? shown + PAGE_ROWS : shown > 0 ? 0 : PAGE_ROWS;
  return (
    <button
      type="button"
      className={className}
      style={style}
      aria-expanded={type === "branch" ? shown > 0 : undefined}
      onClick={() => onShow(path, next)}
    >
      {type === "branch" && <Icon name="fold" />}
      {content}
    </button>
  );
}

function Happenings({
  tick,
  happenings,
}: {
  readonly tick: number;
  readonly happenings: readonly Happening[];
}): ReactElement {
  return (
    <section className="happenings" aria-label="In this tick">
      <h2>In tick {tick}</h2>
      {happenings.length === 0 && <p className="note">No inputs, and no events.</p>}
      {happenings.map(({ kind, id, text }, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: equal entries may repeat, and rows hold no state.
        <div className={`row ${kind}`} key={index}>
          <span className={`badge ${kind}`}>{kind}</span>
          <span className="key">
            <PlayerName id={id} />
          </span>
          <span>{text}</span>
        </div>
      ))}
    </section>
  );
}
