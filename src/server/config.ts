import { z } from "zod";
import { TickworkError } from "../errors.ts";
import { type Limits, resolveLimits } from "../protocol/limits.ts";
import { suggestName } from "../simulation/nearest-name.ts";
import type { GameOptions } from "./rooms/game-options.ts";
import type { CertificateFiles, WebTransportOptions } from "./web-transport/options.ts";

const HOOKS = ["authenticate", "admit", "onPlayerJoin", "onPlayerLeave", "onInput", "onReport", "onMatchEnd"];

/** A game in a config: the path of its entry, alone or with options. */
export type GameConfig<Entry = string> = Entry | (GameOptions & { readonly entry: Entry });

/** The default export of `tickwork.config.ts`. Its game options, and each of its hooks, apply to every game that does not set its own. */
export interface Config<Entry = string> extends GameOptions {
  /** By name. Paths are relative to the config file. The first is the one that clients join by default. */
  readonly games?: Readonly<Record<string, GameConfig<Entry>>>;
  readonly limits?: Partial<Limits>;
  /** Take a client's address from the last entry of `X-Forwarded-For`. Only for a server behind your own proxy. */
  readonly trustProxy?: boolean;
  /** The folder of the journal. Default `.tickwork`; `":memory:"` keeps nothing once the server stops. */
  readonly data?: string;
  /** The URL of Redis or Valkey. It makes this server one node of a cluster, with the journal there and not in `data`. */
  readonly redis?: string;
  /** The address at which clients reach this very node. Default: the one that it listens on. */
  readonly publicUrl?: string;
  /** Opens the operator's routes to whoever sends it. Default: TICKWORK_ADMIN_TOKEN. Without one they do not exist. */
  readonly adminToken?: string;
  /** Makes `listen` serve HTTPS. The paths of PEM files, from the working folder; they are read again when they change. */
  readonly tls?: CertificateFiles;
  /** Datagrams for the clients that can use them. On by default, where Node allows. */
  readonly webTransport?: boolean | WebTransportOptions;
}

/** Gives a config its type. */
export function defineConfig(config: Config): Config {
  return config;
}

function strictObject(shape: z.ZodRawShape): z.ZodType {
  return z
    .strictObject(shape, {
      error: (issue) =>
        issue.code === "unrecognized_keys"
          ? `\`${issue.keys[0]}\` is not a setting. ${HOOKS.includes(issue.keys[0]) ? "It goes in `hooks`." : suggestName(issue.keys[0], Object.keys(shape))}`
          : undefined,
    })
    .partial();
}

/** Throws `"bad-config"`, naming each mistake. */
export function checkConfig(config: unknown, label: string): void {
  const hook = z.custom((value) => typeof value === "function", "Expected a function");
  const gameOptions = {
    graceMs: z.number().nonnegative(),
    emptyTimeoutMs: z.number().nonnegative(),
    onDeploy: z.enum(["migrate", "finish"]),
    finishMs: z.number().nonnegative(),
    options: hook,
    queue: strictObject({
      size: z.int().positive(),
      teams: z.int().positive(),
      rating: hook,
      window: z.number().nonnegative(),
      widenPerSecond: z.number().nonnegative(),
      maxWindow: z.number().nonnegative(),
    }),
    hooks: strictObject(Object.fromEntries(HOOKS.map((name) => [name, hook]))),
  };
  const entry = z.custom(
    (value) => typeof value === "string" || value instanceof URL || isLoaded(value),
    "Expected the path of a room or a world",
  );
  const game = z.preprocess(
    (value) => (entry.safeParse(value).success ? { entry: value } : value),
    strictObject({ ...gameOptions, entry }).refine((value) => "entry" in Object(value), "`entry` is missing"),
  );
  const name = z.string().regex(/^[A-Za-z][\w-]*$/);
  const certificate = z.strictObject({ cert: z.string(), key: z.string() });
  const nameRule = "A game's name is a letter, then letters, digits, _ and -";
  const schema = strictObject({
    ...gameOptions,
    games: z.record(name, game, { error: (issue) => (issue.code === "invalid_key" ? nameRule : undefined) }),
    limits: strictObject(
      Object.fromEntries(Object.keys(resolveLimits()).map((key) => [key, z.int().positive()])),
    ),
    trustProxy: z.boolean(),
    tls: certificate,
    data: z.string().min(1),
    redis: z.string(),
    adminToken: z.string(),
    publicUrl: z.url({ protocol: /^https?$/ }),
    webTransport: z.preprocess(
      (value) => (typeof value === "boolean" ? {} : value),
      strictObject({
        port: z.int().min(0).max(65_535),
        host: z.union([z.ipv4(), z.ipv6()], "Expected an IP address"),
        publicHost: z
          .string()
          .regex(/^([\w.-]+|\[[\da-f:.]+\])$/i, "Expected a host alone, with no scheme or port"),
        publicPort: z.int().min(1).max(65_535),
        certificate,
      }),
    ),
  });
  const issues = schema.safeParse(config).error?.issues ?? [];
  if (issues.length === 0) return;
  const lines = issues.map(
    ({ path, message }) => `${label}: ${path.length > 0 ? `${path.join(".")}: ` : ""}${message}`,
  );
  throw new TickworkError("bad-config", lines.join("\n"));
}

function isLoaded(value: unknown): boolean {
  return typeof value === "object" && value !== null && "bundle" in value;
}

/** Each game's entry, with its options filled in from the config's own. */
export function gamesOf<Entry>(config: Config<Entry>): Map<string, GameOptions & { entry: Entry }> {
  const { games = {}, graceMs, emptyTimeoutMs, onDeploy, finishMs, options, queue, hooks } = config;
  const shared = { graceMs, emptyTimeoutMs, onDeploy, finishMs, options, queue };
  return new Map(
    Object.entries(games).map(([name, game]) => {
      const hasOptions = typeof game === "object" && game !== null && "entry" in game;
      const given = (hasOptions ? game : { entry: game }) as GameOptions & { entry: Entry };
      return [
        name,
        { ...shared, ...withoutUndefined(given), hooks: { ...hooks, ...withoutUndefined(given.hooks) } },
      ];
    }),
  );
}

function withoutUndefined<Settings>(settings: Settings): Settings {
  return Object.fromEntries(
    Object.entries(settings ?? {}).filter(([, value]) => value !== undefined),
  ) as Settings;
}
