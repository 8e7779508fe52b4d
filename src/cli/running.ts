import { messageOf } from "../errors.ts";

/** Prints where to play, by each game's page path. */
export function announce(url: string, pages: Readonly<Record<string, string>>): void {
  const games = Object.entries(pages);
  const isPlain = games.length === 1 && games[0][1] === "/";
  const lines = isPlain ? [] : games.map(([name, path]) => `  ${name}: ${url}${path}`);
  console.log([`Tickwork is running at ${url}`, ...lines].join("\n"));
}

/** Shuts down cleanly on Ctrl-C or SIGTERM. A second signal ends the process at once. */
export function closeOnSignal(close: () => Promise<void>): void {
  const end = (): void =>
    void close().then(
      () => process.exit(0),
      (error) => {
        console.error(messageOf(error));
        process.exit(1);
      },
    );
  for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, end);
}
