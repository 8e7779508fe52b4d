import { z } from "zod";
import { TickworkError } from "../errors.ts";
import { type Limits, resolveLimits } from "../protocol/limits.ts";
import { suggestName } from "../simulation/nearest-name.ts";
import type { GameOptions } from "./game-rooms.ts";
import type { WebTransportOptions } from "./web-transport/options.ts";

/** A game in a config: the path of its entry, alone or with options. */
export type GameConfig<Entry = string> = Entry | (GameOptions & { readonly entry: Entry });

/** The default export of `tickwork.config.ts`. Its `graceMs` and `hooks` apply to each game that sets none. */
export interface Config<Entry = string> extends GameOptions {
  /** By name. Paths are relative to the config file. The first is the one that clients join by default. */
  readonly games?: Readonly<Record<string, GameConfig<Entry>>>;
  readonly limits?: Partial<Limits>;
  /** Take a client's address from the last entry of `X-Forwarded-For`. Only for a server behind your own proxy. */
  readonly trustProxy?: boolean;
  /** The folder of the journal. Default `.tickwork`; `":memory:"` keeps nothing once the server stops. */
  readonly data?: string;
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
          ? `\`${issue.keys[0]}\` is not a setting. ${suggestName(issue.keys[0], Object.keys(shape))}`
          : undefined,
    })
    .partial();
}

/** Throws `"bad-config"`, naming each mistake. */
export function checkConfig(config: unknown, label: string): void {
  const hook = z.custom((value) => typeof value === "function", "Expected a function");
  const gameOptions = {
    graceMs: z.number().nonnegative(),
    hooks: strictObject({ onPlayerJoin: hook, onPlayerLeave: hook, onInput: hook }),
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
  const nameRule = "A game's name is a letter, then letters, digits, _ and -";
  const schema = strictObject({
    ...gameOptions,
    games: z.record(name, game, { error: (issue) => (issue.code === "invalid_key" ? nameRule : undefined) }),
    limits: strictObject(
      Object.fromEntries(Object.keys(resolveLimits()).map((key) => [key, z.int().positive()])),
    ),
    trustProxy: z.boolean(),
    data: z.string().min(1),
    webTransport: z.preprocess(
      (value) => (typeof value === "boolean" ? {} : value),
      strictObject({
        port: z.int().min(0).max(65_535),
        host: z.union([z.ipv4(), z.ipv6()], "Expected an IP address"),
        publicHost: z
          .string()
          .regex(/^([\w.-]+|\[[\da-f:.]+\])$/i, "Expected a host alone, with no scheme or port"),
        publicPort: z.int().min(1).max(65_535),
        certificate: z.strictObject({ cert: z.string(), key: z.string() }),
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
export function gamesOf<Entry>({
  games = {},
  graceMs,
  hooks,
}: Config<Entry>): Map<string, GameOptions & { entry: Entry }> {
  return new Map(
    Object.entries(games).map(([name, game]) => {
      const given = (
        typeof game === "object" && game !== null && "entry" in game ? game : { entry: game }
      ) as GameOptions & {
        entry: Entry;
      };
      return [name, { entry: given.entry, graceMs: given.graceMs ?? graceMs, hooks: given.hooks ?? hooks }];
    }),
  );
}
