import { z } from "zod";
import { TickworkError } from "../../core/errors.ts";
import { resolveLimits } from "../../core/protocol/limits.ts";
import { suggestName } from "../../core/simulation/nearest-name.ts";
import { HEADER_NAME, MOST_WORKERS, NAME } from "../../runtime/config.ts";

const HOOKS = ["authenticate", "admit", "onPlayerJoin", "onPlayerLeave", "onInput", "onReport", "onMatchEnd"];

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
    requests: z.record(z.string(), hook),
    profile: z.string().regex(NAME, "A profile's name is a letter, then letters, digits, _ and -"),
    queue: strictObject({
      size: z.int().positive(),
      minSize: z.int().positive(),
      fillAfterMs: z.number().nonnegative(),
      teams: z.int().positive(),
      rating: hook,
      window: z.number().nonnegative(),
      widenPerSecond: z.number().nonnegative(),
      maxWindow: z.number().nonnegative(),
      open: z.boolean(),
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
  const name = z.string().regex(NAME);
  const certificate = z.strictObject({ cert: z.string(), key: z.string() });
  const nameRule = "A game's name is a letter, then letters, digits, _ and -";
  const schema = strictObject({
    ...gameOptions,
    games: z.record(name, game, { error: (issue) => (issue.code === "invalid_key" ? nameRule : undefined) }),
    limits: strictObject(
      Object.fromEntries(Object.keys(resolveLimits()).map((key) => [key, z.int().positive()])),
    ),
    trustProxy: z.custom(
      (value) =>
        z.union([z.boolean(), z.int().positive(), z.string().regex(HEADER_NAME)]).safeParse(value).success,
      'Expected true, a count of proxies, or a header\'s name such as "Fly-Client-IP"',
    ),
    setup: hook,
    tls: certificate,
    workers: z.int().min(0).max(MOST_WORKERS),
    data: z.string().min(1),
    redis: z.string(),
    deployId: z.string().min(1),
    otherGames: z.array(name),
    adminToken: z.string(),
    publicUrl: z.url({ protocol: /^https?$/ }),
    privateUrl: z.url({ protocol: /^https?$/ }),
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
