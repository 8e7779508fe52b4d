import { type Client, type LoadedGame, loadGame } from "../../testing/index.ts";
import { LOG_LENGTH, type LogEntry } from "./rules.ts";

/** One player's place in a state. */
export interface Walker {
  readonly x: number;
  readonly dx: number;
}

/** A sample game, and how to play it and read it. */
export interface SampleGame {
  readonly kind: "room" | "world";
  /** The same game as two bundles, for hot reloads. */
  readonly versions: readonly LoadedGame[];
  walk(client: Client, dx: number): void;
  note(client: Client, note: number): void;
  /** The note in an event that `note` sent. */
  noteIn(event: unknown): number;
  /** The records after the first `from`. */
  readLog(state: unknown, from: number): LogEntry[];
  walkerOf(state: unknown, client: Client): Walker;
}

interface RoomState {
  readonly count: number;
  readonly log: LogEntry[];
  readonly walkers: Record<string, Walker>;
}

interface WorldState {
  readonly Log: { readonly count: number; readonly cells: Uint32Array };
  readonly Walker: { readonly x: Int32Array; readonly dx: Int32Array };
}

/** Builds the room and the world from the sources in `fixtures`, and each again with a history, which a reload takes away. */
export async function loadSampleGames(fixtures: URL): Promise<SampleGame[]> {
  const versionsOf = (name: string): Promise<LoadedGame[]> =>
    Promise.all([`${name}.ts`, `${name}-edited.ts`].map((file) => loadGame(new URL(file, fixtures))));
  const games: SampleGame[] = [
    {
      kind: "room",
      versions: await versionsOf("room"),
      walk: (client, dx) => client.send({ dx }),
      note: (client, note) => client.sendEvent(note),
      noteIn: (note: number) => note,
      readLog: ({ count, log }: RoomState, from) => log.slice(log.length - (count - from)),
      walkerOf: ({ walkers }: RoomState, { id }) => walkers[id],
    },
    {
      kind: "world",
      versions: await versionsOf("world"),
      walk: (client, dx) => client.addRPC("Walk", { dx }),
      note: (client, note) => client.addRPC("Note", { note }),
      noteIn: ([, { note }]: [string, { note: number }]) => note,
      readLog: ({ Log }: WorldState, from) =>
        Array.from({ length: Log.count - from }, (_, index) => {
          const [tick, kind, who, note] = Log.cells.subarray(((from + index) % LOG_LENGTH) * 4);
          return { tick, kind, who, note };
        }),
      walkerOf: ({ Walker }: WorldState, { slot = -1 }) => ({ x: Walker.x[slot], dx: Walker.dx[slot] }),
    },
  ];
  const rewinding = games.map(async (game) => ({
    ...game,
    versions: [await loadGame(new URL(`${game.kind}-rewinding.ts`, fixtures)), ...game.versions.slice(1)],
  }));
  return [...games, ...(await Promise.all(rewinding))];
}
