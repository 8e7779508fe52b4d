import type { IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import { resolve } from "node:path";
import type { Duplex } from "node:stream";
import type { Environment, ViteDevServer } from "vite";
import { isAdminRequest } from "../../adapters/node/admin/admin-routes.ts";
import { GameServer } from "../../adapters/node/game-server.ts";
import { isListingUrl } from "../../adapters/node/listing-route.ts";
import { isOfferRequest } from "../../adapters/node/web-transport/gateway.ts";
import { messageOf } from "../../core/errors.ts";
import type { LoadedGame } from "../../game/loaded-game.ts";
import { gamesOf } from "../../runtime/config.ts";
import { Debugger } from "../../runtime/debugger.ts";
import type { Logger } from "../../runtime/logger.ts";
import type { GameOptions } from "../../runtime/rooms/game-options.ts";
import { loadGame } from "../bundle/load-game.ts";
import { Devtools } from "../devtools/devtools.ts";
import { IncidentLog } from "../devtools/incident-log.ts";
import { assertHealthy } from "../doctor/assert-healthy.ts";
import { isWithin, type Project, pagePaths } from "../project/project.ts";
import { generateAll } from "../project/schemas.ts";
import { REJECTION_EVENT } from "./banner.ts";
import { isOwnRequest, mayPlay } from "./own-origin.ts";
import { Reloader } from "./reloader.ts";

/** A project's games, running beside Vite's dev server and following its watcher. They outlive its restarts. */
export class DevGames {
  readonly #project: Project;
  readonly #server: GameServer;
  /** By game. */
  readonly #reloaders: ReadonlyMap<string, Reloader>;
  readonly #logger: Logger;
  readonly #schemaLogger: Logger;
  readonly #devtools: Devtools;
  #vite: ViteDevServer | undefined;
  #schemaRejection: string | undefined;

  static async start(project: Project, logger: Logger): Promise<DevGames> {
    const games: Record<string, GameOptions & { readonly entry: LoadedGame }> = {};
    for (const [name, game] of gamesOf(project.config))
      games[name] = { ...game, entry: await loadGame(game.entry) };
    // Development starts afresh each time, and never touches production's rooms.
    const local = {
      data: ":memory:",
      redis: undefined,
      publicUrl: undefined,
      privateUrl: undefined,
      clientsFollowCode: true,
    };
    // Nobody can join until this returns.
    const starting = GameServer.start({ ...project.config, ...local, games, logger, workers: 0 });
    const incidents = new IncidentLog();
    try {
      for (const [name, { entry, hooks }] of Object.entries(games))
        incidents
          .doctorLogger(name, logger)
          .info(assertHealthy(entry, undefined, { hasAccounts: hooks?.authenticate !== undefined }));
    } catch (error) {
      await (await starting).close();
      throw error;
    }
    return new DevGames(project, await starting, logger, incidents);
  }

  private constructor(project: Project, server: GameServer, logger: Logger, incidents: IncidentLog) {
    this.#project = project;
    this.#server = server;
    this.#logger = logger;
    this.#schemaLogger = incidents.doctorLogger(undefined, logger);
    this.#reloaders = new Map(
      [...server.runtime.games].map(([name, rooms]) => [
        name,
        new Reloader(rooms, new Debugger(server.runtime), incidents.doctorLogger(name, logger)),
      ]),
    );
    const pages = Object.entries(pagePaths(project)).filter(
      ([name]) => project.pages.get(name) !== undefined,
    );
    this.#devtools = new Devtools(server, {
      incidents,
      pages: Object.fromEntries(pages),
      rejectionOf: (game) => this.#schemaRejection ?? this.#reloaders.get(game)?.rejection,
      isOwn: (request) => isOwnRequest(request, this.#vite?.config.server.allowedHosts ?? []),
    });
  }

  attach(vite: ViteDevServer): void {
    this.#vite = vite;
    this.#watchSources();
    // Its thread starts when a client first comes, so as not to compete with the first page for the processor.
    const startWebTransport = (): void =>
      this.#server.listenWebTransport(vite.httpServer?.address() as AddressInfo);
    vite.middlewares.use((request, response, next) => {
      const isOffer = isOfferRequest(request);
      if ((isOffer || isListingUrl(request.url ?? "")) && !mayPlay(request, vite.config.server.allowedHosts))
        return void response.writeHead(403).end();
      if (isOffer) startWebTransport();
      if (isAdminRequest(request)) this.#devtools.routes(request, response);
      else if (!this.#server.handleRequest(request, response)) next();
    });
    vite.ws.on(REJECTION_EVENT, (_, page) => page.send(REJECTION_EVENT, { text: this.#rejection() }));
    vite.httpServer?.on("upgrade", (request: IncomingMessage, socket: Duplex, head: Buffer) => {
      if (request.headers["sec-websocket-protocol"]?.startsWith("vite-")) return;
      if (mayPlay(request, vite.config.server.allowedHosts)) {
        startWebTransport();
        this.#server.handleUpgrade(request, socket, head);
      } else socket.on("error", () => {}).end("HTTP/1.1 403 Forbidden\r\nConnection: close\r\n\r\n");
    });
  }

  /** Stops the games, unless this is a restart: then the new server is attached before the old one closes. */
  async detach(closing: Environment): Promise<void> {
    if (closing === this.#vite?.environments.client) await this.#server.close();
  }

  /** Reloads the games that a file is part of. Says whether pages may follow the edit too. */
  async fileChanged(changed: string): Promise<boolean> {
    const file = resolve(changed);
    if (file === this.#project.configFile) this.#logger.warn("The config changed. Restart to apply it.");
    if (this.#project.schemas.includes(file)) await this.#regenerate();
    const affected = [...this.#reloaders.values()].filter((reloader) => reloader.dependsOn(file));
    for (const reloader of affected) await reloader.reload();
    this.#watchSources();
    this.#vite?.ws.send(REJECTION_EVENT, { text: this.#rejection() });
    return !affected.some(({ rejection, files }) => rejection !== undefined && files.includes(file));
  }

  /** The files that it writes come back through the watcher. */
  async #regenerate(): Promise<void> {
    try {
      await generateAll(this.#project.schemas);
      this.#schemaRejection = undefined;
    } catch (thrown) {
      this.#schemaRejection = `The schema was rejected, and the game goes on with the old one.\n${messageOf(thrown)}`;
      this.#schemaLogger.error(this.#schemaRejection);
    }
  }

  #rejection(): string | undefined {
    return (
      this.#schemaRejection ??
      [...this.#reloaders.values()].find(({ rejection }) => rejection !== undefined)?.rejection
    );
  }

  /** Vite watches only its root, and what pages import. */
  #watchSources(): void {
    const root = resolve(this.#project.root);
    const files = [
      ...this.#project.schemas,
      ...[...this.#reloaders.values()].flatMap((reloader) => reloader.files),
    ];
    this.#vite?.watcher.add(files.filter((file) => !isWithin(file, root)));
  }
}
