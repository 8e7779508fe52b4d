import { destination, pino, stdTimeFunctions } from "pino";
import type { Logger } from "../../../runtime/logger.ts";

export interface LogOptions {
  readonly level: "info" | "warn" | "error" | "silent";
  readonly format: "json" | "text";
}

/** Writes to standard error, at once, so that a crash loses no line. */
export function createLog({ level, format }: LogOptions): Logger {
  const output = destination({ dest: process.stderr.fd, sync: true });
  const forPeople = {
    write(line: string): void {
      const { time, level, msg } = JSON.parse(line);
      output.write(`${new Date(time).toTimeString().slice(0, 8)} ${level.padEnd(5)} ${msg}\n`);
    },
  };
  return pino(
    { level, timestamp: stdTimeFunctions.isoTime, formatters: { level: (label) => ({ level: label }) } },
    format === "json" ? output : forPeople,
  );
}
