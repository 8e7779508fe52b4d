import { hashPlain } from "../../../core/codec/plain-hash.ts";
import { type Client, type LoadedGame, loadGame } from "../../testing/index.ts";
import { LOG_LENGTH, type LogEntry, MOTES, SIGHT } from "./rules.ts";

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
  /** In a game with `interest`: the hash of the server's state as it should be for a player who holds `seen`. */
  hashFor?(state: unknown, id: string, seen: unknown): number;
}

interface RoomState {
  readonly count: number;
  readonly log: LogEntry[];
  readonly walkers: Record<string, Walker>;
}

interface CrowdedState extends RoomState {
  readonly motes: readonly { readonly id: number; readonly x: number; readonly y: number }[];
}

interface WorldState {
  readonly Log: { readonly count: number; readonly cells: Uint32Array };
  readonly Walker: { readonly x: Int32Array; readonly dx: Int32Array };
}

/** Builds the room and the world from the sources in `fixtures`, and each again with a history, which a reload takes away. The last is the room with `interest`. */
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
  const crowded = { ...games[0], versions: await versionsOf("room-crowded"), hashFor: crowdedHashFor };
  return [...games, ...(await Promise.all(rewinding)), crowded];
}

/** Whether a thing in the outer tenth is in sight depends on which ticks were sent, so there the client is believed. */
function crowdedHashFor(state: CrowdedState, id: string, seen: CrowdedState): number {
  const x = Math.abs(state.walkers[id]?.x) % MOTES;
  const reachOf = (moteId: number): number =>
    SIGHT * (seen.motes.some((mote) => mote.id === moteId) ? 1.1 : 1);
  const motes = state.motes.filter((mote) => (mote.x - x) ** 2 + mote.y ** 2 <= reachOf(mote.id) ** 2);
  return hashPlain({ ...state, motes });
}
