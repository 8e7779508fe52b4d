import type { Limits } from "../core/protocol/limits.ts";
import type { GameOptions } from "./rooms/game-options.ts";
import type { ServerHandle } from "./server-handle.ts";
import type { CertificateFiles, WebTransportOptions } from "./transport-options.ts";

/** With a hyphen, so that a stray word such as "yes" or "dist" is not taken for one. */
export const HEADER_NAME = /^[a-z][a-z\d]*(-[a-z\d]+)+$/i;

export const MOST_WORKERS = 256;
/** Of a game or a profile. */
export const NAME = /^[A-Za-z][\w-]*$/;

/** A game in a config: the path of its entry, alone or with options. */
export type GameConfig<Entry = string> = Entry | (GameOptions & { readonly entry: Entry });

/** The default export of `tickwork.config.ts`. Its game options, and each of its hooks and requests, apply to every game that does not set its own. */
export interface Config<Entry = string, Game = unknown> extends GameOptions<Game> {
  /** By name. Paths are relative to the config file. The first is the one that clients join by default. */
  readonly games?: Readonly<Record<string, GameConfig<Entry>>>;
  /**
   * Called once in each server process, which takes no player until it has resolved.
   * @example setup: (server) => server.room("town", "square").create()
   */
  setup?(server: ServerHandle): unknown;
  readonly limits?: Partial<Limits>;
  /**
   * Only for a server that is reached through your own proxies alone: where they write a client's address. A number
   * counts the entries of `X-Forwarded-For` from the last, and `true` is 1. A string names a header, such as `"Fly-Client-IP"`.
   */
  readonly trustProxy?: boolean | number | string;
  /** The folder of the journal. Default `.tickwork`; `":memory:"` keeps nothing once the server stops. */
  readonly data?: string;
  /** The URL of Redis or Valkey. It makes this server one node of a cluster, with the journal there and not in `data`. */
  readonly redis?: string;
  /**
   * Names this deploy, as a CI run's number does. In a cluster, code that was deployed before takes rooms back only
   * under a name that is new. Restarts under the same name change nothing.
   */
  readonly deployId?: string;
  /** Games that other servers run on this store. This one starts even while none of those is up. */
  readonly otherGames?: readonly string[];
  /** The address at which clients reach this very node. Without one, other nodes relay its players. */
  readonly publicUrl?: string;
  /** The address at which other nodes reach this one, if not the one that it listens on. Players are never told it. */
  readonly privateUrl?: string;
  /** Opens the operator's routes to whoever sends it. Default: TICKWORK_ADMIN_TOKEN. Without one they do not exist. */
  readonly adminToken?: string;
  /** Makes `listen` serve HTTPS. The paths of PEM files, from the working folder; they are read again when they change. */
  readonly tls?: CertificateFiles;
  /**
   * How many worker processes run the rooms; 0 keeps them in the main process. Default: one at first, and more as the
   * load asks, up to the cores.
   */
  readonly workers?: number;
  /** Datagrams for the clients that can use them. On by default, where Node allows. */
  readonly webTransport?: boolean | WebTransportOptions;
}

/**
 * Gives a config its type. With `typeof room`, its `requests` are those that the room declares.
 * @example export default defineConfig<typeof room>({ requests: { buy: ({ item }) => shop.buy(item) } });
 */
export function defineConfig<Game = unknown>(config: Config<string, NoInfer<Game>>): Config {
  return config as Config;
}

/** Each game's entry, with its options filled in from the config's own. */
export function gamesOf<Entry>(config: Config<Entry>): Map<string, GameOptions & { entry: Entry }> {
  const {
    games = {},
    graceMs,
    emptyTimeoutMs,
    onDeploy,
    finishMs,
    options,
    queue,
    profile,
    hooks,
    requests,
  } = config;
  const shared = { graceMs, emptyTimeoutMs, onDeploy, finishMs, options, queue, profile };
  return new Map(
    Object.entries(games).map(([name, game]) => {
      const hasOptions = typeof game === "object" && game !== null && "entry" in game;
      const given = (hasOptions ? game : { entry: game }) as GameOptions & { entry: Entry };
      return [
        name,
        {
          ...shared,
          ...withoutUndefined(given),
          hooks: { ...hooks, ...withoutUndefined(given.hooks) },
          requests: { ...requests, ...given.requests },
        },
      ];
    }),
  );
}

function withoutUndefined<Settings>(settings: Settings): Settings {
  return Object.fromEntries(
    Object.entries(settings ?? {}).filter(([, value]) => value !== undefined),
  ) as Settings;
}
