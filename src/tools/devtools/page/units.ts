function figure(value: number): string {
  return value >= 100
    ? Math.round(value).toLocaleString("en")
    : String(Number(value.toPrecision(value >= 10 ? 3 : 2)));
}

export function formatMs(ms: number): string {
  return ms > 0 && ms < 1 ? `${figure(ms * 1000)} µs` : `${figure(ms)} ms`;
}

export function formatBytes(bytes: number): string {
  if (bytes >= 1e6) return `${figure(bytes / 1e6)} MB`;
  return bytes >= 1000 ? `${figure(bytes / 1000)} kB` : `${figure(bytes)} B`;
}

export function formatRate(bytesPerSecond: number): string {
  return `${formatBytes(bytesPerSecond)}/s`;
}

export function formatCount(count: number, one: string, many = `${one}s`): string {
  return `${count.toLocaleString("en")} ${count === 1 ? one : many}`;
}

/** As minutes and seconds of play. */
export function formatTicks(ticks: number, tickRate: number): string {
  const tenths = Math.floor((Math.max(0, ticks) * 10) / tickRate);
  return `${Math.floor(tenths / 600)}:${((tenths % 600) / 10).toFixed(1).padStart(4, "0")}`;
}
