import type { ReactElement, ReactNode } from "react";
import type { Span, SpansView } from "../../activity/api.ts";

/** What each of the activity's panels is given. */
export interface PanelProps<View> {
  readonly view: View;
  readonly nowMs: number;
  onVisit(tick: number): void;
}

export function TickLink({
  tick,
  onVisit,
}: {
  readonly tick: number;
  onVisit(tick: number): void;
}): ReactElement {
  return (
    <button type="button" className="link" onClick={() => onVisit(tick)}>
      tick {tick}
    </button>
  );
}

interface SpanListProps<Value, End> {
  readonly view: SpansView<Value, End>;
  /** The headings of those that hold and of those that are over. A list with no heading is left out. */
  readonly open?: string;
  readonly closed: string;
  children(span: Span<Value, End>): ReactNode;
}

export function SpanLists<Value, End>({
  view,
  open,
  closed,
  children,
}: SpanListProps<Value, End>): ReactElement {
  const rowsOf = (spans: readonly Span<Value, End>[]): ReactElement[] =>
    // biome-ignore lint/suspicious/noArrayIndexKey: rows hold no state.
    spans.map((span, index) => <article key={index}>{children(span)}</article>);
  return (
    <>
      {view.isPartial && <p className="banner">The devtools no longer have all of this tick's.</p>}
      {open && (
        <section aria-label={open}>
          <h2>
            {open}
            <small>
              {view.open.length < view.openCount && `the first ${view.open.length} of `}
              {view.openCount}
            </small>
          </h2>
          {rowsOf(view.open)}
        </section>
      )}
      {view.closed.length > 0 && (
        <section aria-label={closed}>
          <h2>
            {closed} <small>newest first</small>
          </h2>
          {rowsOf(view.closed)}
        </section>
      )}
    </>
  );
}

/** A value with a word before it. A long one scrolls. */
export function Datum({ label, text }: { readonly label: string; readonly text?: ReactNode }): ReactNode {
  if (text === undefined) return null;
  return (
    <div className="datum">
      <small>{label}</small>
      <pre>{text}</pre>
    </div>
  );
}
