/** Where a server writes. `console` is one, and so is a pino logger. */
export interface Logger {
  /** @example info: (message) => console.log(JSON.stringify({ level: "info", message })) */
  info(message: string): void;
  /** @example warn: (message) => console.log(JSON.stringify({ level: "warn", message })) */
  warn(message: string): void;
  /** @example error: (message) => console.log(JSON.stringify({ level: "error", message })) */
  error(message: string): void;
}

/** Players' text reaches logs inside errors and reports; it must not be able to drive a terminal. */
export function printable(text: string): string {
  return text.replace(/[^\P{Cc}\n\t]/gu, "\uFFFD");
}
