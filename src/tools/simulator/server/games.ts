import { createHash } from "node:crypto";
import { fileURLToPath } from "node:url";
import { openBundle } from "../../../adapters/node/loader/open-bundle.ts";
import type { Client } from "../../../client/client.ts";
import type { LoadedGame } from "../../../game/loaded-game.ts";
import { buildBundle } from "../../bundle/build-bundle.ts";
import type { Build, LogEntry } from "./rules.ts";

/** A sample game, and how to play it and read it. */
export interface SampleGame {
  readonly kind: "room" | "world";
  load(build: Build): Promise<LoadedGame>;
  /** The event that carries a note. */
  event(note: number, action: number): unknown;
  noteIn(event: unknown): number;
  sendNote(client: Client, note: number, action: number): void;
  press(client: Client, press: number): void;
  /** From a server's state. */
  readLog(state: unknown): LogEntry[];
  /** The length of the log, which a view holds too. */
  countOf(state: unknown): number;
  secretsIn(state: unknown): number[];
}

interface RoomState {
  readonly log: number[];
  readonly count: number;
  readonly players: Record<string, { readonly secret: string }>;
}

interface WorldState {
  readonly Log: { readonly count: number; readonly cells: Uint32Array };
  readonly Hand: { readonly unsafe: { readonly secret: Uint32Array } };
}

/** Builds the room and the world from the sources in `fixtures`. */
export async function loadSampleGames(fixtures: URL): Promise<Record<SampleGame["kind"], SampleGame>> {
  return {
    room: {
      kind: "room",
      load: await buildsOf(new URL("room.ts", fixtures)),
      event: (note, action) => ({ note, action }),
      noteIn: ({ note }: { note: number }) => note,
      sendNote: (client, note, action) => client.sendEvent({ note, action }),
      press: (client, press) => client.send({ press }),
      readLog: ({ log, count }: RoomState) => entriesOf(log, count),
      countOf: ({ count }: RoomState) => count,
      secretsIn: ({ players }: RoomState) => Object.values(players).map(({ secret }) => Number(secret)),
    },
    world: {
      kind: "world",
      load: await buildsOf(new URL("world.ts", fixtures)),
      event: (note, action) => ["Note", { note, action }],
      noteIn: ([, { note }]: [string, { note: number }]) => note,
      sendNote: (client, note, action) => client.addRPC("Note", { note, action }),
      press: (client, press) => client.addRPC("Press", { press }),
      readLog: ({ Log }: WorldState) => entriesOf(Log.cells, Log.count),
      countOf: ({ Log }: WorldState) => Log.count,
      secretsIn: ({ Hand }: WorldState) => [...Hand.unsafe.secret],
    },
  };
}

/** The source is bundled once, and each build is that with its own settings written in. */
async function buildsOf(entry: URL): Promise<SampleGame["load"]> {
  const bundle = await buildBundle(fileURLToPath(entry));
  const loaded = new Map<string, Promise<LoadedGame>>();
  return (build) => {
    const json = JSON.stringify(build);
    const code = bundle.code.replace('"@build"', JSON.stringify(json));
    const hash = createHash("sha256")
      .update(`${bundle.hash} ${json}`)
      .digest("hex")
      .slice(0, bundle.hash.length);
    const game = loaded.get(json) ?? openBundle({ ...bundle, code, hash });
    loaded.set(json, game);
    return game;
  };
}

function entriesOf(cells: ArrayLike<number>, count: number): LogEntry[] {
  return Array.from({ length: count }, (_, index) => {
    const [tick, kind, account, value] = [0, 1, 2, 3].map((field) => cells[4 * index + field]);
    return { tick, kind, account, value };
  });
}
