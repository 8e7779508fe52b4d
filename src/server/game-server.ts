import { once } from "node:events";
import {
  createServer as createHttpServer,
  type Server as HttpServer,
  type IncomingMessage,
  type RequestListener,
  type ServerResponse,
} from "node:http";
import type { AddressInfo } from "node:net";
import type { Duplex } from "node:stream";
import type { LoadedGame } from "../bundle/loaded-game.ts";
import { TickworkError } from "../errors.ts";
import { resolveLimits } from "../protocol/limits.ts";
import { Refusal } from "../protocol/refusal.ts";
import { realClock } from "./clock.ts";
import { type Config, gamesOf } from "./config.ts";
import { type Arrival, Doorway } from "./doorway.ts";
import { GameRooms } from "./game-rooms.ts";
import { createRoutes, isCodeUrl } from "./http-routes.ts";
import type { Logger } from "./logger.ts";
import { BATCH_MS, Scheduler } from "./scheduler.ts";
import { createGuard } from "./tick-guard.ts";
import { WebSocketTransport } from "./web-socket-transport.ts";
import { isOfferRequest, WebTransportGateway } from "./web-transport/gateway.ts";

export interface ServerOptions<Entry = string | URL | LoadedGame> extends Config<Entry> {
  /** A folder of built pages for `listen` to serve. */
  readonly pages?: string;
  /** Default `console`. */
  readonly logger?: Logger;
}

export interface RoomInfo {
  readonly game: string;
  readonly key: string;
  /** The last tick run. */
  readonly tick: number;
  readonly peers: number;
  readonly status: "playing" | "paused" | "stopped";
}

/** A running set of games. */
export interface Server {
  /** Serves on a port of its own, by default 3000 on loopback. Resolves with its address. */
  listen(options?: { readonly port?: number; readonly host?: string }): Promise<string>;
  /** For an HTTP server of your own: answers a request for a game's code or a WebTransport ticket, and says whether it was one. */
  handleRequest(request: IncomingMessage, response: ServerResponse): boolean;
  /** For an HTTP server of your own: takes an upgrade to a path that ends in `/tickwork`, and says whether it was one. */
  handleUpgrade(request: IncomingMessage, socket: Duplex, head: Buffer): boolean;
  /** For an HTTP server of your own: starts WebTransport beside it, given its `address()`. `listen` does so itself. */
  listenWebTransport(beside: { readonly address: string; readonly port: number }): void;
  rooms(): RoomInfo[];
  /** Tells every client, and stops. */
  close(): Promise<void>;
}

export class GameServer implements Server {
  readonly games = new Map<string, GameRooms>();
  readonly #trustsProxy: boolean;
  readonly #scheduler: Scheduler;
  readonly #doorway: Doorway;
  readonly #transport: WebSocketTransport;
  readonly #webTransport: WebTransportGateway;
  readonly #routes: RequestListener;
  readonly #listening: HttpServer[] = [];

  constructor(options: ServerOptions<LoadedGame>) {
    const clock = realClock;
    const limits = resolveLimits(options.limits);
    const guard = createGuard(limits.tickMs, BATCH_MS);
    this.#scheduler = new Scheduler(clock, guard);
    const services = { clock, guard, limits, scheduler: this.#scheduler, logger: options.logger ?? console };
    for (const [name, game] of gamesOf(options))
      this.games.set(name, new GameRooms(name, game.entry, game, services));
    this.#trustsProxy = options.trustProxy ?? false;
    this.#doorway = new Doorway(this.games, services);
    this.#transport = new WebSocketTransport(clock, limits);
    this.#webTransport = new WebTransportGateway(options.webTransport, services);
    const moduleFor = (hash: string): string | undefined =>
      [...this.games.values()].map((game) => game.moduleFor(hash)).find((code) => code !== undefined);
    const routes = createRoutes(moduleFor, options.pages);
    this.#routes = (request, response) => {
      if (!isOfferRequest(request)) return routes(request, response);
      const arrival = this.#arrivalOf(request);
      void this.#webTransport.answer(response, (link) => this.#doorway.accept(link, arrival));
    };
  }

  async listen({ port = 3000, host = "127.0.0.1" } = {}): Promise<string> {
    const http = createHttpServer(this.#routes).on("upgrade", (request, socket, head) =>
      this.#upgrade(request, socket, head),
    );
    try {
      await once(http.listen(port, host), "listening");
    } catch (cause) {
      const isTaken = (cause as NodeJS.ErrnoException).code === "EADDRINUSE";
      const why = isTaken
        ? "it is in use. Stop what is using it, or choose another"
        : (cause as Error).message;
      throw new TickworkError("listen-failed", `Cannot listen on ${host} port ${port}: ${why}.`, { cause });
    }
    this.#listening.push(http);
    this.listenWebTransport(http.address() as AddressInfo);
    const shownHost = ["0.0.0.0", "::"].includes(host)
      ? "localhost"
      : host.includes(":")
        ? `[${host}]`
        : host;
    return `http://${shownHost}:${(http.address() as AddressInfo).port}`;
  }

  listenWebTransport(beside: { readonly address: string; readonly port: number }): void {
    this.#webTransport.listen(beside);
  }

  handleRequest(request: IncomingMessage, response: ServerResponse): boolean {
    const isOurs = isCodeUrl(request.url ?? "") || isOfferRequest(request);
    if (isOurs) this.#routes(request, response);
    return isOurs;
  }

  handleUpgrade(request: IncomingMessage, socket: Duplex, head: Buffer): boolean {
    const isOurs = pathOf(request).endsWith("/tickwork");
    if (isOurs) this.#upgrade(request, socket, head);
    return isOurs;
  }

  rooms(): RoomInfo[] {
    return [...this.games].flatMap(([game, { rooms }]) =>
      [...rooms].map(([key, host]): RoomInfo => {
        const status = host.phase === "stopped" ? "stopped" : host.isActive ? "playing" : "paused";
        return { game, key, tick: host.tick, peers: host.peerCount, status };
      }),
    );
  }

  async close(): Promise<void> {
    this.#scheduler.stop();
    for (const game of this.games.values())
      game.close(new Refusal("shutting-down", "The server is shutting down."));
    this.#transport.close();
    await this.#webTransport.close();
    await Promise.all(
      this.#listening.splice(0).map((http) => {
        const closed = once(http.close(), "close");
        http.closeAllConnections();
        return closed;
      }),
    );
  }

  #upgrade(request: IncomingMessage, socket: Duplex, head: Buffer): void {
    const arrival = this.#arrivalOf(request);
    this.#transport.upgrade(request, socket, head, (webSocket) =>
      this.#webTransport.widen(webSocket, (link) => this.#doorway.accept(link, arrival)),
    );
  }

  #arrivalOf(request: IncomingMessage): Arrival {
    // Only the last entry is the proxy's own word; a client can write the others.
    const forwarded = this.#trustsProxy
      ? String(request.headers["x-forwarded-for"] ?? "")
          .split(",")
          .at(-1)
      : "";
    return {
      address: forwarded?.trim() || (request.socket.remoteAddress ?? ""),
      path: pathOf(request),
    };
  }
}

function pathOf(request: IncomingMessage): string {
  return (request.url ?? "").split("?")[0];
}
