import { messageOf } from "../core/errors.ts";

/** Longer than a server waits for its store and its hooks together. */
const STOP_TIMEOUT_MS = 15_000;

/** Prints where to play, by each game's page path. */
export function announce(url: string, pages: Readonly<Record<string, string>>): void {
  const games = Object.entries(pages);
  const isPlain = games.length === 1 && games[0][1] === "/";
  const lines = isPlain ? [] : games.map(([name, path]) => `  ${name}: ${url}${path}`);
  console.log([`Tickwork is running at ${url}`, ...lines].join("\n"));
}

/**
 * Shuts down cleanly on Ctrl-C, SIGTERM or SIGHUP. Further signals do not cut the save short: one Ctrl-C arrives
 * twice where npm passes on what the terminal has sent already.
 */
export function closeOnSignal(close: () => Promise<void>): void {
  let isClosing = false;
  const fail = (message: string): void => {
    console.error(message);
    process.exit(1);
  };
  const end = (): void => {
    if (isClosing) return;
    isClosing = true;
    setTimeout(
      fail,
      STOP_TIMEOUT_MS,
      `The server had not stopped after ${STOP_TIMEOUT_MS / 1000} s, so it was ended.`,
    );
    close().then(
      () => process.exit(0),
      (error) => fail(messageOf(error)),
    );
  };
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, end);
}
