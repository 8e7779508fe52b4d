import type { Client } from "../../client/client.ts";
import type { ConnectOptions } from "../../client/connect.ts";
import { admitted, GameClient } from "../../client/game-client.ts";
import type { ActionOf, CmdOf, ResultOf, ViewOf } from "../../client/game-types.ts";
import { randomToken } from "../../client/identity.ts";
import { proxySafe } from "../../client/proxy-safe.ts";
import { TickworkError } from "../../core/errors.ts";
import type { Config } from "../../runtime/config.ts";
import { sleep } from "../../runtime/timers.ts";
import { checkGame, type LocalGame, loadLocalGame } from "./local-game.ts";
import { localSecret } from "./page-acceptor.ts";
import { PageRuntime, pageClock } from "./page-runtime.ts";
import { SaveDatabase } from "./save-database.ts";

/** How long `close` waits for a room to take the events that were sent to it, and how often it looks. */
const LAST_EVENTS_MS = 2000;
const LOOK_MS = 10;

/** All but `save` are as in a server's config. */
export interface LocalOptions<Game = unknown>
  extends Pick<
    Config<never, Game>,
    "requests" | "hooks" | "profile" | "setup" | "options" | "graceMs" | "emptyTimeoutMs" | "limits"
  > {
  /** Keeps the game in IndexedDB, under this name. Without it, nothing outlasts the page. */
  readonly save?: string;
}

export type LocalConnectOptions = Pick<
  ConnectOptions,
  "room" | "create" | "options" | "spectate" | "token" | "classes"
>;

/** A game that runs in this page. */
export interface Local<Game = unknown> {
  /**
   * Joins as the first player who is not connected. Each has the same id on every visit.
   * @example const [left, right] = [await local.connect(), await local.connect()];
   */
  connect<Played = Game, Cmd = CmdOf<Played>>(
    options?: LocalConnectOptions,
  ): Promise<Client<ViewOf<Played>, Cmd, ActionOf<Played>, ResultOf<Played>>>;
  /**
   * Saves the game and ends it. Its clients close, and their players keep their places in the save.
   * @example quit.onclick = () => local.close();
   */
  close(): Promise<void>;
}

/**
 * Runs a room or a world in this page, with no server.
 * @example const local = await openLocal<typeof room>(game, { save: "slot-1" });
 */
export async function openLocal<Game = unknown>(
  game: LocalGame,
  { save, ...config }: LocalOptions<NoInfer<Game>> = {},
): Promise<Local<Game>> {
  checkGame(game);
  const database = save === undefined ? undefined : databaseOf(game, save);
  const runtime = new PageRuntime();
  await runtime.start(await loadLocalGame(game), config as Config<never>, database);
  const players: GameClient<unknown, unknown>[] = [];
  const isWaiting = (client: GameClient<unknown, unknown>): boolean =>
    client.outbox.hasUnsettled && client.status !== "closed";

  async function connect({ room = "main", classes, ...options }: LocalConnectOptions = {}): Promise<Client> {
    if (runtime.ending) throw runtime.ending;
    const free = players.findIndex(({ status }) => status === "closed");
    const index = free < 0 ? players.length : free;
    const secret = localSecret(options.spectate ? undefined : index);
    const identity = { ...options, room: String(room), secret, instance: randomToken(), eventsThrough: -1 };
    const client = new GameClient(runtime.platformFor(classes), identity);
    if (!options.spectate) players[index] = client;
    return admitted(proxySafe(client));
  }

  async function close(): Promise<void> {
    for (let leftMs = LAST_EVENTS_MS; leftMs > 0 && players.some(isWaiting); leftMs -= LOOK_MS)
      await sleep(pageClock, LOOK_MS);
    await runtime.stop(new TickworkError("local-closed", "This game has been closed."));
  }

  return { connect, close } as Local<Game>;
}

/**
 * Deletes a save, if there is one. A page that is playing it is closed with `"replaced"`.
 * @example await deleteSave(game, "slot-1");
 */
export async function deleteSave(game: LocalGame, save: string): Promise<void> {
  checkGame(game);
  const database = databaseOf(game, save);
  await database.clear();
  database.close();
}

function databaseOf(game: LocalGame, save: string): SaveDatabase {
  return new SaveDatabase("project" in game ? game.project : "", save, game.bundle.hash);
}
