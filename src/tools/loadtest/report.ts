import { printable } from "../../runtime/logger.ts";

/** Past this share of its one thread, the bots' own process adds to the delays that it measures. */
const TOO_BUSY = 0.8;

export interface Spread {
  readonly median: number;
  readonly p99: number;
  readonly max: number;
}

export interface Problem {
  readonly code: string;
  readonly message: string;
  readonly count: number;
}

export interface Progress {
  readonly seconds: number;
  readonly clients: number;
  readonly connected: number;
  readonly failed: number;
  /** The time from one of the server's updates to the next. */
  readonly gapMs: Spread;
}

/** Rates are for one client. They and `gapMs` and `rttMs` cover the time after all had joined. */
export interface Report extends Omit<Progress, "failed"> {
  readonly rooms: number;
  readonly onDatagrams: number;
  readonly joinMs: Spread;
  readonly rttMs: Spread;
  /** What the game asks for, and what the server kept up. */
  readonly tickRate: number;
  readonly ticksPerSecond: number;
  readonly bytesInPerSecond: number;
  readonly bytesOutPerSecond: number;
  readonly reconnects: number;
  readonly desyncs: number;
  readonly problems: readonly Problem[];
  /** The share of the time that the bots' own thread was working. */
  readonly busy: number;
}

export function isClean({ connected, clients, problems, desyncs }: Report): boolean {
  return connected === clients && problems.length === 0 && desyncs === 0;
}

export function formatProgress({ seconds, clients, connected, failed, gapMs }: Progress): string {
  return `${seconds.toFixed(0)} s: ${connected} of ${clients} connected, ${failed} failed, p99 between updates ${gapMs.p99.toFixed(1)} ms`;
}

export function formatReport(report: Report): string {
  const { connected, clients, rooms, seconds, onDatagrams, busy } = report;
  const row = (label: string, cells: readonly string[]): string =>
    label.padEnd(18) + cells.map((cell) => cell.padStart(11)).join("");
  const times = (label: string, { median, p99, max }: Spread): string =>
    row(
      label,
      [median, p99, max].map((ms) => `${ms.toFixed(1)} ms`),
    );
  const kilobytes = (bytes: number): string => `${(bytes / 1000).toFixed(2)} kB/s`;
  const problems = report.problems.map(({ count, code, message }) =>
    printable(`${count} × ${code}: ${message}`),
  );
  if (connected === 0) return [`None of ${clients} clients is connected.`, ...problems].join("\n");
  return [
    `${connected} of ${clients} clients in ${rooms} rooms for ${seconds.toFixed(1)} s, ${onDatagrams} of them on datagrams`,
    row("", ["median", "p99", "max"]),
    times("Time to join", report.joinMs),
    times("Between updates", report.gapMs),
    times("Round trip", report.rttMs),
    `Ticks a second: ${report.ticksPerSecond.toFixed(1)} of ${report.tickRate}`,
    `Each client: ${kilobytes(report.bytesInPerSecond)} down, ${kilobytes(report.bytesOutPerSecond)} up`,
    `Reconnects: ${report.reconnects}. Desyncs: ${report.desyncs}.`,
    ...problems,
    ...(busy > TOO_BUSY
      ? [
          `This process was ${Math.round(busy * 100)}% busy, so some of the delay is its own. Share the clients among several.`,
        ]
      : []),
  ].join("\n");
}
