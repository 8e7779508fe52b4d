import { type ReactElement, useEffect, useRef, useState } from "react";
import UPlot from "uplot";

const HEIGHT = 104;
const COLOURS = ["#5eead4", "#fbbf24", "#93a7ff", "#f9a8d4", "#a3e635", "#fb923c", "#67e8f9", "#c4b5fd"];
const AXIS: UPlot.Axis = {
  stroke: "#8590a3",
  font: "10px ui-monospace, monospace",
  grid: { stroke: "#1e2530", width: 1 },
  ticks: { show: false },
};

export interface Line {
  readonly name: string;
  readonly values: readonly (number | null)[];
}

export interface ChartProps {
  readonly title: string;
  readonly note: string;
  readonly ticks: readonly number[];
  readonly lines: readonly Line[];
  /** The axis reaches at least this high, so that a flat zero looks flat. */
  readonly leastTop: number;
  readonly isWhole?: boolean;
  format(value: number): string;
}

/** Lines over ticks. The legend gives the values under the pointer, or else the latest. */
export function Chart({ title, note, ticks, lines, leastTop, isWhole, format }: ChartProps): ReactElement {
  const holder = useRef<HTMLDivElement>(null);
  const [plot, setPlot] = useState<UPlot>();
  const [pointed, point] = useState<number | null>();
  const lineCount = lines.length;
  useEffect(() => {
    const element = holder.current as HTMLDivElement;
    const series = Array.from({ length: lineCount }, (_, index): UPlot.Series => {
      const stroke = COLOURS[index % COLOURS.length];
      return { stroke, fill: index === 0 ? `${stroke}1c` : undefined, width: 1.5, points: { show: false } };
    });
    const made = new UPlot(
      {
        width: element.clientWidth,
        height: HEIGHT,
        padding: [8, 14, 0, 0],
        legend: { show: false },
        cursor: { y: false, drag: { x: false }, sync: { key: "room" } },
        scales: {
          x: { time: false },
          y: { range: (_, __, most) => [0, Math.max(leastTop, (most ?? 0) * 1.1)] },
        },
        axes: [
          {
            ...AXIS,
            size: 20,
            space: 70,
            values: (_, splits) => splits.map((tick) => (tick % 1 === 0 ? tick : "")),
          },
          {
            ...AXIS,
            size: 62,
            space: 22,
            values: (_, splits) => splits.map((value) => (isWhole && value % 1 ? "" : format(value))),
          },
        ],
        series: [{}, ...series],
        hooks: { setCursor: [({ cursor }) => point(cursor.idx)] },
      },
      [[], ...series.map(() => [])],
      element,
    );
    const observer = new ResizeObserver(() => made.setSize({ width: element.clientWidth, height: HEIGHT }));
    observer.observe(element);
    setPlot(made);
    return () => {
      observer.disconnect();
      made.destroy();
    };
  }, [lineCount, leastTop, isWhole, format]);
  useEffect(() => {
    if (plot?.series.length === lines.length + 1)
      plot.setData([[...ticks], ...lines.map(({ values }) => [...values])]);
  }, [plot, ticks, lines]);
  return (
    <figure className="chart" aria-label={title}>
      <figcaption>
        <h3 title={note}>{title}</h3>
        {lines.map(({ name, values }, index) => {
          const value = values.at(pointed ?? -1);
          return (
            <span key={name}>
              <i style={{ background: COLOURS[index % COLOURS.length] }} /> {name}{" "}
              <b>{typeof value === "number" ? format(value) : "–"}</b>
            </span>
          );
        })}
      </figcaption>
      <div ref={holder} />
    </figure>
  );
}
