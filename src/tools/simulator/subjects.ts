import { type Client, type LoadedGame, loadGame } from "../testing/index.ts";
import { DIARY_LENGTH, type DiaryRecord } from "./diary.ts";

/** One player's place in a state. */
export interface Walker {
  readonly x: number;
  readonly dx: number;
}

/** A sample game, and how to play it and read it. */
export interface Subject {
  readonly kind: "room" | "world";
  /** The same game as two bundles, for hot reloads. */
  readonly versions: readonly LoadedGame[];
  walk(client: Client, dx: number): void;
  note(client: Client, note: number): void;
  /** The note in an event that `note` sent. */
  noteIn(event: unknown): number;
  /** The records after the first `from`. */
  readDiary(state: unknown, from: number): DiaryRecord[];
  walkerOf(state: unknown, client: Client): Walker;
}

interface RoomState {
  readonly count: number;
  readonly diary: DiaryRecord[];
  readonly walkers: Record<string, Walker>;
}

interface WorldState {
  readonly Diary: { readonly count: number; readonly cells: Uint32Array };
  readonly Walker: { readonly x: Int32Array; readonly dx: Int32Array };
}

/** Builds the room and the world from the sources in `fixtures`. */
export async function loadSubjects(fixtures: URL): Promise<Subject[]> {
  const versionsOf = (name: string): Promise<LoadedGame[]> =>
    Promise.all([`${name}.ts`, `${name}-edited.ts`].map((file) => loadGame(new URL(file, fixtures))));
  return [
    {
      kind: "room",
      versions: await versionsOf("room"),
      walk: (client, dx) => client.send({ dx }),
      note: (client, note) => client.sendEvent(note),
      noteIn: (note: number) => note,
      readDiary: ({ count, diary }: RoomState, from) => diary.slice(diary.length - (count - from)),
      walkerOf: ({ walkers }: RoomState, { id }) => walkers[id],
    },
    {
      kind: "world",
      versions: await versionsOf("world"),
      walk: (client, dx) => client.addRPC("Walk", { dx }),
      note: (client, note) => client.addRPC("Note", { note }),
      noteIn: ([, { note }]: [string, { note: number }]) => note,
      readDiary: ({ Diary }: WorldState, from) =>
        Array.from({ length: Diary.count - from }, (_, index) => {
          const [tick, kind, who, note] = Diary.cells.subarray(((from + index) % DIARY_LENGTH) * 4);
          return { tick, kind, who, note };
        }),
      walkerOf: ({ Walker }: WorldState, { slot = -1 }) => ({ x: Walker.x[slot], dx: Walker.dx[slot] }),
    },
  ];
}
