import type { Classes } from "../core/codec/kinds.ts";
import { TickworkError } from "../core/errors.ts";
import type { Search } from "../core/protocol/search.ts";
import type { Client, Token } from "./client.ts";
import { admitted, GameClient } from "./game-client.ts";
import type { ActionOf, BareViewOf, CmdOf, ResultOf, ViewOf } from "./game-types.ts";
import { type Claim, claimForSearch, claimSecret, randomToken } from "./identity.ts";
import { throwLater } from "./listeners.ts";
import { loadTimeline } from "./load-timeline.ts";
import type { Platform } from "./platform.ts";
import { proxySafe } from "./proxy-safe.ts";
import { dialServer, type Transport } from "./transport/dual-socket.ts";

export interface ConnectOptions {
  /** Which of the server's games. Default: the one that the URL's folder names, or else the first. */
  readonly game?: string;
  /** The room's key; the room is made if there is none. Default `"main"`. */
  readonly room?: string;
  /** Lets the server choose the room, in place of `room`. `client.room` then says which. */
  readonly find?: Search;
  /** Aborting it is `leave()`: the way to cancel a `connect` that waits in a queue. */
  readonly signal?: AbortSignal;
  /** `false`: be refused with `"no-such-room"` rather than make the room. */
  readonly create?: boolean;
  /** For the game's `init`, if this makes the room. The server's `options` check must accept them. */
  readonly options?: unknown;
  /** The room's `classes`. Without them, a client that does not run the game gets their instances as plain objects. */
  readonly classes?: Classes;
  /** For the server's `authenticate`. A function, async or not, is asked before each connection, for a fresh one. */
  readonly token?: Token;
  /**
   * Called once if the game has been deployed anew since this page was loaded, before any state of the new code is
   * shown. Most pages pass `() => location.reload()`, which keeps the player's id and place.
   */
  readonly onOutdated?: () => void;
  /** Watches a room that exists: takes no place, and sends nothing. */
  readonly spectate?: boolean;
  /** At least 16 unguessable characters. The same secret always gets the same id. Default: one for each tab. */
  readonly secret?: string;
  /** In Node, lets a predicting client run the game's code from a server that is not on this machine. */
  readonly trustServerCode?: boolean;
  /** Uses this one alone. Default: a WebSocket, with WebTransport's datagrams whenever they get through. */
  readonly transport?: Transport;
}

export type OptionsWithClasses = ConnectOptions & { readonly classes: Classes };

/** Joins a room with its `classes`, so that the instances in `state` have their methods. */
export function connect<Game = unknown, Cmd = CmdOf<Game>>(
  url: string | URL | undefined,
  options: OptionsWithClasses,
): Promise<Client<ViewOf<Game>, Cmd, ActionOf<Game>, ResultOf<Game>>>;
/**
 * Joins a room, and resolves once there is state to show. Rejects with a `TickworkError` if refused.
 * `url` is the server's address, `http` or `ws`; in a page it defaults to the page's own.
 * @example const client = await connect<typeof room>("https://game.example.com", { room: "friday" });
 */
export function connect<Game = unknown, Cmd = CmdOf<Game>>(
  url?: string | URL,
  options?: ConnectOptions,
): Promise<Client<BareViewOf<Game>, Cmd, ActionOf<Game>, ResultOf<Game>>>;
export async function connect(url?: string | URL, options?: ConnectOptions): Promise<Client> {
  return admitted(createClient(url, options));
}

/** `connect` without the wait, with the room's `classes`. */
export function createClient<Game = unknown, Cmd = CmdOf<Game>>(
  url: string | URL | undefined,
  options: OptionsWithClasses,
): Client<ViewOf<Game>, Cmd, ActionOf<Game>, ResultOf<Game>>;
/**
 * `connect` without the wait: `status` is `"connecting"` and `state` is `undefined` until it is admitted.
 * @example
 * const client = createClient<typeof room>(url);
 * client.on("status", (status) => showNotice(status));
 */
export function createClient<Game = unknown, Cmd = CmdOf<Game>>(
  url?: string | URL,
  options?: ConnectOptions,
): Client<BareViewOf<Game>, Cmd, ActionOf<Game>, ResultOf<Game>>;
export function createClient<Game = unknown, Cmd = CmdOf<Game>>(
  url?: string | URL,
  {
    game,
    find,
    signal,
    room = find ? "" : "main",
    secret,
    trustServerCode,
    transport,
    token,
    onOutdated,
    spectate,
    create,
    options,
    classes,
  }: ConnectOptions = {},
): Client<ViewOf<Game>, Cmd, ActionOf<Game>, ResultOf<Game>> {
  if (secret !== undefined && !(secret.length >= 16)) {
    throw new TickworkError("bad-secret", "A secret needs at least 16 characters. Try crypto.randomUUID().");
  }
  if (transport !== undefined && transport !== "websocket" && transport !== "webtransport") {
    throw new TickworkError(
      "bad-transport",
      '`transport` is "websocket" or "webtransport". Leave it out for both.',
    );
  }
  signal?.throwIfAborted();
  const endpoint = endpointOf(url);
  const platform = platformFor(endpoint, transport, trustServerCode, classes);
  const claimFor = (place: unknown, given?: string): Claim =>
    claimSecret(JSON.stringify([endpoint, game, place]), given);
  const claimSearch = (given?: string): Claim => claimFor([find, options], given);
  const claims: Claim[] = [];
  if (secret === undefined)
    claims.push(find ? claimForSearch(JSON.stringify([endpoint, game]), claimSearch) : claimFor(room));
  else if (find) claims.push(claimSearch(secret));
  const claim = claims.at(0);
  const client = new GameClient<ViewOf<Game>, Cmd, ResultOf<Game>>(platform, {
    game,
    room: String(room) || (claim?.room ?? ""),
    find,
    token,
    onOutdated,
    spectate,
    create,
    options,
    secret: claim?.secret ?? String(secret),
    instance: randomToken(),
    eventsThrough: claim?.eventsThrough ?? -1,
  });

  // A search cannot lead back to a room that the game has moved the player to.
  let isFound = Boolean(find);
  const note = (isHeld: boolean): void => {
    const lastRoom = isFound && client.status !== "closed" ? client.room : undefined;
    const eventsThrough = isHeld ? -1 : client.eventsThrough;
    for (const held of claims) held.note({ isHeld, eventsThrough, room: lastRoom });
  };
  const pageEvents = Object.entries({
    pagehide: () => note(false),
    pageshow: () => note(true),
    online: () => client.retry(),
  });
  for (const [name, handler] of pageEvents) globalThis.addEventListener?.(name, handler);
  signal?.addEventListener("abort", client.leave);
  // A page that puts the key in its address, and is reloaded, is still the same player.
  const noteRoom = (): void => {
    note(false);
    claims.length = Math.min(claims.length, 1);
    if (secret === undefined && client.room !== room) claims.push(claimFor(client.room, claim?.secret));
    note(true);
  };
  client.on("room", () => {
    isFound = false;
    noteRoom();
  });
  client.on("status", (status) => {
    if (status === "connected") noteRoom();
    if (status !== "closed" && status !== "outdated") return;
    for (const [name, handler] of pageEvents) globalThis.removeEventListener?.(name, handler);
    signal?.removeEventListener("abort", client.leave);
    note(false);
  });
  return proxySafe(client);
}

export function platformFor(
  endpoint: URL,
  transport: Transport | undefined,
  trustServerCode = false,
  classes?: Classes,
): Platform {
  let dialled = endpoint;
  const platform: Platform = {
    transport: (isOnDatagrams) => transport ?? (isOnDatagrams ? "webtransport" : "websocket"),
    address: new URL(".", endpoint).href,
    now: () => performance.now(),
    // `performance.now()` may stand still while the device sleeps.
    ageMs: () => Date.now() - performance.timeOrigin,
    setTimer: (delayMs, run) => {
      const timer = setTimeout(run, delayMs);
      return () => clearTimeout(timer);
    },
    random: Math.random,
    dial: (listener, nodeUrl) => {
      dialled = nodeUrl === undefined ? endpoint : endpointOf(nodeUrl);
      return dialServer(dialled, transport, platform, listener);
    },
    load: (setup) => loadTimeline(setup, dialled, trustServerCode, classes),
    report: throwLater,
  };
  return platform;
}

/** The `tickwork` path inside the address's folder, so that a server behind a path prefix is still found. */
export function endpointOf(url: string | URL | undefined): URL {
  const page = (url === undefined ? firstAddress() : undefined) ?? globalThis.location?.href;
  const address = String(url ?? ".").replace(/^ws(?=s?:)/i, "http");
  try {
    const endpoint = new URL(address, page);
    if (/^https?:$/.test(endpoint.protocol))
      return new URL(endpoint.pathname.replace(/\/*$/, "/tickwork"), endpoint);
  } catch {
    // It is no URL at all.
  }
  throw new TickworkError(
    "bad-url",
    `"${url ?? ""}" is no server address. Give one such as http://localhost:3000.`,
  );
}

/** A page that moves on to a path such as `/game/K7QM`, or is reloaded there, keeps its server and so its identity. */
function firstAddress(): string | undefined {
  const base = globalThis.document?.querySelector?.<HTMLBaseElement>("base[data-tickwork]");
  return base?.href ?? performance.getEntriesByType("navigation")[0]?.name;
}
