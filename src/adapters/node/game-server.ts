import { once } from "node:events";
import {
  createServer as createHttpServer,
  type Server as HttpServer,
  type IncomingMessage,
  type RequestListener,
  type ServerResponse,
} from "node:http";
import type { AddressInfo } from "node:net";
import { networkInterfaces } from "node:os";
import type { Duplex } from "node:stream";
import { TickworkError } from "../../core/errors.ts";
import type { Link, LinkListener } from "../../core/protocol/link.ts";
import type { LoadedGame } from "../../game/loaded-game.ts";
import { DatagramLink } from "../../host/datagram-link.ts";
import { createAddressReader } from "../../runtime/admission/client-address.ts";
import type { Arrival } from "../../runtime/admission/identify.ts";
import type { Config } from "../../runtime/config.ts";
import { JsonGateway } from "../../runtime/json/json-gateway.ts";
import type { Logger } from "../../runtime/logger.ts";
import { wakeOldRooms } from "../../runtime/rooms/wake-old-rooms.ts";
import type { Runtime } from "../../runtime/runtime.ts";
import { type ServerHandle, serverClosed } from "../../runtime/server-handle.ts";
import { createAdminRoutes, isAdminRequest, requireToken } from "./admin/admin-routes.ts";
import { AdminToken } from "./admin/admin-token.ts";
import { moduleFor } from "./client-code.ts";
import { createRoutes, isCodeUrl } from "./http-routes.ts";
import { asksForJson, JsonSockets } from "./json-sockets.ts";
import { createListingRoute, isListingUrl } from "./listing-route.ts";
import { type NodeOptions, startRuntime } from "./node-ports.ts";
import { Figures } from "./operations/figures.ts";
import { type GuardedMetrics, Probes } from "./operations/probes.ts";
import { createTlsServer } from "./operations/tls.ts";
import type { Traffic } from "./operations/traffic.ts";
import { hostsOfMachine, isRelayRequest, relayLinkOf } from "./relay-sockets.ts";
import { WebSocketTransport } from "./web-socket-transport.ts";
import { isOfferRequest, WebTransportGateway } from "./web-transport/gateway.ts";
import { PassableSocket } from "./workers/passable-socket.ts";
import { Workers } from "./workers/workers.ts";

const EVERY_ADDRESS = ["0.0.0.0", "::"];
/** After a restart every player dials at once, and Node's default of 511 would turn many of them away. */
const BACKLOG = 8192;

export interface ServerOptions<Entry = string | URL | LoadedGame> extends Config<Entry> {
  /** A folder of built pages for `listen` to serve. */
  readonly pages?: string;
  /** Default `console`. */
  readonly logger?: Logger;
}

/** A running set of games. */
export interface Server extends ServerHandle {
  /**
   * Serves on a port of its own, by default 3000 on loopback. Resolves with its address.
   * @example const url = await server.listen({ port: 8080 });
   */
  listen(options?: { readonly port?: number; readonly host?: string }): Promise<string>;
  /**
   * For an HTTP server of your own: answers a request for one of the paths under `/tickwork/`, and says whether it was one.
   * @example http.on("request", (request, response) => server.handleRequest(request, response) || response.end("Hello"));
   */
  handleRequest(request: IncomingMessage, response: ServerResponse): boolean;
  /**
   * For an HTTP server of your own: takes an upgrade to a path that ends in `/tickwork`, and says whether it was one.
   * @example http.on("upgrade", (request, socket, head) => server.handleUpgrade(request, socket, head) || socket.destroy());
   */
  handleUpgrade(request: IncomingMessage, socket: Duplex, head: Buffer): boolean;
  /**
   * For an HTTP server of your own: starts WebTransport beside it, given its `address()`. `listen` does so itself.
   * @example http.listen(3000, () => server.listenWebTransport(http.address() as AddressInfo));
   */
  listenWebTransport(beside: { readonly address: string; readonly port: number }): void;
  /**
   * Saves every room, hands it over to whichever process comes next, and stops.
   * @example process.once("SIGTERM", () => server.close());
   */
  close(): Promise<void>;
}

export class GameServer implements Server {
  readonly runtime: Runtime;
  readonly workers: Workers | undefined;
  readonly rooms: Server["rooms"];
  readonly room: Server["room"];
  readonly profile: Server["profile"];
  readonly recording: Server["recording"];
  /** For development: comes between each link and the engine. */
  shapeLink: ((link: Link, accept: (link: Link) => LinkListener) => LinkListener) | undefined;
  readonly #adminRoutes: RequestListener | undefined;
  readonly #addressOf: ReturnType<typeof createAddressReader>;
  /** Each stops some work that goes on in the background. */
  readonly #stops: (() => void)[];
  readonly #isBehindProxy: boolean;
  readonly #tls: Config["tls"];
  readonly #probes: Probes;
  readonly #traffic: Traffic | undefined;
  readonly #transport: WebSocketTransport;
  readonly #jsonSockets: JsonSockets;
  readonly #jsonGateway: JsonGateway;
  readonly #webTransport: WebTransportGateway;
  readonly #routes: RequestListener;
  readonly #listening: HttpServer[] = [];
  #closed: Promise<void> | undefined;

  static async start(options: ServerOptions<LoadedGame> & NodeOptions): Promise<GameServer> {
    const token = AdminToken.find(options.adminToken);
    // Nobody can read metrics without the token, so then they are neither loaded nor kept.
    const library = token && (await import("./operations/metrics.ts"));
    const figures = token && new Figures();
    const workers = options.workers === 0 ? undefined : new Workers(options, figures);
    let runtime: Runtime | undefined;
    try {
      runtime = await startRuntime({
        createRunner: workers?.createRunner,
        onTick: figures?.onTick,
        ...options,
      });
      await workers?.ready();
    } catch (error) {
      await runtime?.stop().catch(() => {});
      await workers?.close();
      throw error;
    }
    const guarded = library && figures && { token, metrics: new library.Metrics(runtime, figures, workers) };
    return new GameServer(runtime, options, guarded, figures?.traffic, workers);
  }

  private constructor(
    runtime: Runtime,
    options: ServerOptions<LoadedGame>,
    guarded: GuardedMetrics | undefined,
    traffic: Traffic | undefined,
    workers: Workers | undefined,
  ) {
    const { services } = runtime;
    this.runtime = runtime;
    ({
      rooms: this.rooms,
      room: this.room,
      profile: this.profile,
      recording: this.recording,
    } = services.server);
    this.#addressOf = createAddressReader(options.trustProxy, services.logger);
    this.#isBehindProxy = Boolean(options.trustProxy);
    this.#tls = options.tls;
    this.#probes = new Probes(services, guarded);
    this.#traffic = traffic;
    this.workers = workers;
    this.#transport = new WebSocketTransport(services.clock, services.limits);
    this.#jsonSockets = new JsonSockets(services.clock, this.#transport.maxPayload);
    this.#jsonGateway = new JsonGateway(runtime);
    this.#webTransport = new WebTransportGateway(options.webTransport, services);
    const routes = createRoutes((hash) => moduleFor(runtime, hash), options.pages);
    const listing = createListingRoute(runtime.acceptor, (request) => this.#arrivalOf(request));
    this.#adminRoutes = guarded && createAdminRoutes(runtime, { guard: requireToken(guarded.token) });
    this.#routes = (request, response) => {
      if (this.#adminRoutes && isAdminRequest(request)) return this.#adminRoutes(request, response);
      if (isListingUrl(request.url ?? "")) return listing(request, response);
      if (!isOfferRequest(request)) return routes(request, response);
      const arrival = this.#arrivalOf(request);
      void this.#webTransport.answer(response, (link) => this.#accept(link, arrival));
    };
    this.#stops = [...runtime.games.values()].map((rooms) => wakeOldRooms(rooms, runtime.games, services));
  }

  async listen({ port = 3000, host = "127.0.0.1" } = {}): Promise<string> {
    if (this.#closed) throw serverClosed();
    const routes: RequestListener = (request, response) => {
      if (!this.#probes.answer(request, response, true)) this.#routes(request, response);
    };
    const http: HttpServer = this.#tls
      ? createTlsServer(this.#tls, routes, this.runtime.services)
      : createHttpServer(routes);
    http.on("upgrade", (request, socket, head) => this.#upgrade(request, socket, head));
    try {
      await once(http.listen({ port, host, backlog: BACKLOG }), "listening");
    } catch (cause) {
      const isTaken = (cause as NodeJS.ErrnoException).code === "EADDRINUSE";
      const why = isTaken
        ? "it is in use. Stop what is using it, or choose another"
        : (cause as Error).message;
      throw new TickworkError("listen-failed", `Cannot listen on ${host} port ${port}: ${why}.`, { cause });
    }
    this.#listening.push(http);
    this.listenWebTransport(http.address() as AddressInfo);
    const shownHost = EVERY_ADDRESS.includes(host) ? "localhost" : host.includes(":") ? `[${host}]` : host;
    const bound = http.address() as AddressInfo;
    const urlOf = (name: string): string => `${this.#tls ? "https" : "http"}://${name}:${bound.port}`;
    const url = urlOf(shownHost);
    const { isCluster, services } = this.runtime;
    const isAnywhere = isCluster && EVERY_ADDRESS.includes(host);
    const urls = isAnywhere ? hostsOfMachine(bound, networkInterfaces()).map(urlOf) : [url];
    if (services.node.url === undefined)
      await services.node.announce(urls[0], { urls, isHidden: isAnywhere || this.#isBehindProxy });
    return url;
  }

  listenWebTransport(beside: { readonly address: string; readonly port: number }): void {
    this.#webTransport.listen(beside);
  }

  handleRequest(request: IncomingMessage, response: ServerResponse): boolean {
    const isOurs =
      (this.#adminRoutes !== undefined && isAdminRequest(request)) ||
      isCodeUrl(request.url ?? "") ||
      isListingUrl(request.url ?? "") ||
      isOfferRequest(request);
    if (isOurs) this.#routes(request, response);
    return isOurs || this.#probes.answer(request, response, false);
  }

  handleUpgrade(request: IncomingMessage, socket: Duplex, head: Buffer): boolean {
    const isOurs = pathOf(request).endsWith("/tickwork");
    if (isOurs) this.#upgrade(request, socket, head);
    return isOurs;
  }

  close(): Promise<void> {
    for (const stop of this.#stops) stop();
    this.#closed ??= this.runtime.stop().finally(() => this.#closeSockets());
    return this.#closed;
  }

  async #closeSockets(): Promise<void> {
    // First, as the last packets of some links come through this process.
    await this.workers?.close();
    this.#transport.close();
    this.#jsonGateway.close();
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
    if (asksForJson(request)) {
      const accept = (inner: Link, from: Arrival): LinkListener => this.#accept(inner, from);
      this.#jsonSockets.upgrade(request, socket, head, (link) =>
        this.#jsonGateway.open(link, arrival, accept),
      );
      return;
    }
    const { clock, limits } = this.runtime.services;
    const { offerTo } = this.#webTransport;
    this.#transport.upgrade(request, socket, head, (stream) => {
      if (isRelayRequest(request))
        return this.runtime.acceptor.acceptRelay(relayLinkOf(stream, socket), arrival.address);
      const passable = this.workers && PassableSocket.of(socket, head, offerTo);
      const accept = (link: Link): LinkListener => this.#accept(link, arrival, passable);
      const link = new DatagramLink(stream, { clock, limits, accept, asked: passable?.ask ?? offerTo });
      return passable?.carry(link) ?? link;
    });
  }

  #accept(link: Link, arrival: Arrival, passable?: PassableSocket): LinkListener {
    const accept = (shaped: Link): LinkListener => {
      if (passable) this.workers?.sockets.set(shaped, passable);
      return this.runtime.acceptor.accept(shaped, arrival);
    };
    if (this.shapeLink) return this.shapeLink(link, accept);
    return this.#traffic ? this.#traffic.count(link, accept) : accept(link);
  }

  #arrivalOf(request: IncomingMessage): Arrival {
    return {
      address: this.#addressOf(request.socket.remoteAddress ?? "", request.headers),
      path: pathOf(request),
      headers: request.headers,
    };
  }
}

function pathOf(request: IncomingMessage): string {
  return (request.url ?? "").split("?")[0];
}
