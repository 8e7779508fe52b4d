import { type ReactElement, useMemo } from "react";
import type { Measurements, PeerSummary, RoomSummary, Sample } from "../../../runtime/runner/measurements.ts";
import { Chart, type ChartProps, type Line } from "./chart.tsx";
import { PlayerName } from "./player-names.tsx";
import { formatMs, formatRate } from "./units.ts";

const MOST_SYSTEMS = 7;

export function ChartsPanel({
  room,
  measurements,
}: {
  readonly room: RoomSummary;
  readonly measurements: Measurements;
}): ReactElement {
  const { samples, peers } = measurements;
  const charts = useMemo(
    () => chartsOf(samples, room.kind, room.tickRate),
    [samples, room.kind, room.tickRate],
  );
  return (
    <div className="charts">
      {charts.map((chart) => (
        <Chart key={chart.title} {...chart} />
      ))}
      <PeerTable peers={peers} />
    </div>
  );
}

function chartsOf(samples: readonly Sample[], kind: RoomSummary["kind"], tickRate: number): ChartProps[] {
  const line = (name: string, read: (sample: Sample) => number | undefined): Line => ({
    name,
    values: samples.map((sample) => read(sample) ?? null),
  });
  const spread = (field: "rttMs" | "depthTicks"): Line[] => [
    line("median", (sample) => sample[field]?.median),
    line("worst", (sample) => sample[field]?.worst),
  ];
  const time = { format: formatMs, leastTop: 0.01 };
  const charts: (Omit<ChartProps, "ticks"> | false)[] = [
    {
      title: "Tick time",
      note: `The mean time of the game's code and encoding, that of sending, and the slowest whole tick. A tick lasts ${formatMs(1000 / tickRate)}.`,
      lines: [
        line("game", (sample) => sample.simulateMs),
        line("slowest", (sample) => sample.worstMs),
        line("send", (sample) => sample.sendMs),
      ],
      ...time,
    },
    kind === "world" && {
      title: "Time by system",
      note: "The mean for one tick.",
      lines: systemLines(samples),
      ...time,
    },
    {
      title: "Bytes",
      note: "For all of the room's clients together, without the transport's own headers.",
      lines: [
        line("out", (sample) => sample.bytesOutPerSecond),
        line("in", (sample) => sample.bytesInPerSecond),
      ],
      format: formatRate,
      leastTop: 100,
    },
    {
      title: "Round trip",
      note: "Among the room's clients.",
      lines: spread("rttMs"),
      format: formatMs,
      leastTop: 10,
    },
    {
      title: "Rollback depth",
      note: "How many ticks each client runs again after a wrong guess. It is 0 for a client that does not predict.",
      lines: spread("depthTicks"),
      format: String,
      leastTop: 4,
      isWhole: true,
    },
  ];
  const ticks = samples.map(({ tick }) => tick);
  return charts.flatMap((chart) => (chart ? { ...chart, ticks } : []));
}

function systemLines(samples: readonly Sample[]): Line[] {
  const totals = new Map<string, number>();
  for (const [name, ms] of samples.flatMap(({ systemMs }) => systemMs))
    totals.set(name, (totals.get(name) ?? 0) + ms);
  const ranked = [...totals].sort((a, b) => b[1] - a[1]).map(([name]) => name);
  const sumOf = (name: string, members: readonly string[]): Line => ({
    name,
    values: samples.map(({ systemMs }) =>
      systemMs.reduce((sum, [system, ms]) => sum + (members.includes(system) ? ms : 0), 0),
    ),
  });
  // They are drawn in the order that they run, so that no line changes colour as costs shift.
  const lines = [...totals.keys()]
    .filter((name) => ranked.indexOf(name) < MOST_SYSTEMS)
    .map((name) => sumOf(name, [name]));
  const rest = ranked.slice(MOST_SYSTEMS);
  return rest.length > 0 ? [...lines, sumOf(`${rest.length} others`, rest)] : lines;
}

function PeerTable({ peers }: { readonly peers: readonly PeerSummary[] }): ReactElement {
  return (
    <table className="peers" aria-label="Clients">
      <thead>
        <tr>
          <th>Client</th>
          <th>Round trip</th>
          <th>Depth</th>
          <th>Out</th>
          <th>In</th>
        </tr>
      </thead>
      <tbody>
        {peers.map((peer) => (
          <tr key={`${peer.status === "watching"} ${peer.id}`}>
            <td title={peer.id}>
              <i className={`dot ${peer.status}`} title={peer.status} /> <PlayerName id={peer.id} />
              {peer.slot !== undefined && <small> slot {peer.slot}</small>}
            </td>
            <td>{peer.rttMs > 0 ? formatMs(peer.rttMs) : "–"}</td>
            <td>{peer.depthTicks}</td>
            <td>{formatRate(peer.bytesOutPerSecond)}</td>
            <td>{formatRate(peer.bytesInPerSecond)}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
