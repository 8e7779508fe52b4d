import { formatMs } from "../units.ts";

const UNITS = [
  ["d", 86_400_000],
  ["h", 3_600_000],
  ["min", 60_000],
  ["s", 1000],
] as const;

/** In its two largest units. */
export function formatDuration(ms: number): string {
  if (ms < 1000) return formatMs(Math.max(0, Math.round(ms)));
  if (ms < 60_000) return `${(Math.floor(ms / 100) / 10).toFixed(1)} s`;
  const at = UNITS.findIndex(([, unitMs]) => ms >= unitMs);
  const [[large, largeMs], [small, smallMs]] = [UNITS[at], UNITS[at + 1]];
  return `${Math.floor(ms / largeMs)} ${large} ${Math.floor((ms % largeMs) / smallMs)} ${small}`;
}

/** With its date, unless that is today. */
export function formatTime(atMs: number): string {
  const date = new Date(atMs);
  return date.toDateString() === new Date().toDateString()
    ? date.toLocaleTimeString()
    : date.toLocaleString();
}

export function formatDue(dueAtMs: number, nowMs: number): string {
  return dueAtMs > nowMs
    ? `in ${formatDuration(dueAtMs - nowMs)}`
    : `overdue by ${formatDuration(nowMs - dueAtMs)}`;
}
