import { Counter, collectDefaultMetrics, Gauge, Registry } from "prom-client";
import type { GameRooms } from "../../../runtime/rooms/game-rooms.ts";
import { causeOfOldCode, OLD_CODE_CAUSES } from "../../../runtime/rooms/metadata.ts";
import type { Runtime } from "../../../runtime/runtime.ts";
import type { Workers } from "../workers/workers.ts";
import { DELAY_BOUNDS_MS, Figures } from "./figures.ts";
import { obstacleTo } from "./probes.ts";
import { Timings } from "./timings.ts";

const ROOM_STATUSES = ["playing", "paused", "stopped"];

type Sample = readonly [labels: Record<string, string>, value: number];

/**
 * One server's figures for Prometheus. Ticks and packets only add to plain numbers; all else is worked out at a
 * scrape. No label holds anything that a client chose.
 */
export class Metrics {
  readonly #registry = new Registry();
  readonly #workers: Workers | undefined;

  constructor(runtime: Runtime, figures = new Figures(), workers?: Workers) {
    const { services, acceptor } = runtime;
    const { traffic } = figures;
    this.#workers = workers;
    const games = [...runtime.games.values()];
    const byGame = (read: (game: GameRooms) => number) => (): Sample[] =>
      games.map((game) => [{ game: game.name }, read(game)]);
    const alone = (read: () => number) => (): Sample[] => [[{}, read()]];
    const roomsIn =
      (game: GameRooms) =>
      (status: string): Sample => [
        { game: game.name, status },
        [...game.rooms.values()].filter((room) => room.status.state === status).length,
      ];
    const playersIn = ({ rooms }: GameRooms): number =>
      [...rooms.values()].reduce((sum, { status }) => sum + status.players.length, 0);

    this.#gauge(
      "ready",
      "1 while /readyz says so.",
      [],
      alone(() => Number(!obstacleTo(services))),
    );
    this.#gauge(
      "nodes",
      "Live nodes, as this one last saw them.",
      [],
      alone(() => services.node.nodes.length),
    );
    this.#gauge("rooms", "Rooms in memory.", ["game", "status"], () =>
      games.flatMap((game) => ROOM_STATUSES.map(roomsIn(game))),
    );
    this.#gauge(
      "old_code_rooms",
      "Rooms in memory that play on with old code. For the cause schema, write `renamed` or `dropped`; for migrate, tick, entry or view, write or mend `migrate`. The log has the details.",
      ["game", "cause"],
      () => games.flatMap(oldCodeRoomsIn),
    );
    this.#counter(
      "migrations_total",
      "Rooms resumed from other code: migrated, or else why not.",
      ["game", "outcome"],
      () =>
        games.flatMap(({ name, migrations }) =>
          (["migrated", ...OLD_CODE_CAUSES] as const).map(
            (outcome): Sample => [{ game: name, outcome }, migrations.get(outcome) ?? 0],
          ),
        ),
    );
    this.#gauge(
      "players",
      "Players in rooms, those in their grace time included.",
      ["game"],
      byGame(playersIn),
    );
    this.#gauge(
      "queued_players",
      "Players who wait in a queue.",
      ["game"],
      byGame((game) => acceptor.matchmakerOf(game).queue.length),
    );
    this.#gauge(
      "connections",
      "Open links.",
      [],
      alone(() => traffic.connections),
    );
    this.#counter(
      "received_bytes_total",
      "Bytes of packets from clients.",
      [],
      alone(() => traffic.bytesIn),
    );
    this.#counter(
      "sent_bytes_total",
      "Bytes of packets to clients.",
      [],
      alone(() => traffic.bytesOut),
    );
    this.#counter(
      "faults_total",
      "Errors of game code and hooks, and healed clients.",
      ["game"],
      byGame(({ faults }) => faults.count),
    );
    this.#counter(
      "hook_timeouts_total",
      "Calls of a hook that missed their deadline.",
      ["game", "hook"],
      () =>
        games.flatMap(({ name, deadlines }) =>
          [...deadlines.timeouts].map(([hook, count]): Sample => [{ game: name, hook }, count]),
        ),
    );
    this.#counter("refusals_total", "Links closed with a reason.", ["code"], () =>
      [...traffic.refusals].map(([code, count]) => [{ code }, count]),
    );

    this.#gauge(
      "workers",
      "Worker processes.",
      [],
      alone(() => workers?.processes.length ?? 0),
    );
    this.#counter(
      "worker_deaths_total",
      "Workers that ended unasked.",
      [],
      alone(() => workers?.pool?.deaths ?? 0),
    );
    this.#counter(
      "room_moves_total",
      "Rooms moved to another worker.",
      [],
      alone(() => workers?.pool?.moves ?? 0),
    );
    this.#counter(
      "worker_cpu_seconds_total",
      "CPU time of all workers.",
      [],
      alone(() => figures.workerCpuSeconds),
    );
    this.#gauge(
      "worker_resident_memory_bytes",
      "Resident memory of all workers.",
      [],
      alone(() => figures.workerResidentBytes),
    );

    const commits = new Timings(DELAY_BOUNDS_MS);
    this.#timings("tick_seconds", "Time to run one room's tick and send it.", figures.ticks);
    this.#timings(
      "tick_lateness_seconds",
      "From when a tick was due until its sending began.",
      figures.lateness,
    );
    this.#timings("commit_seconds", "Time for the store to take one commit.", commits);
    services.node.onCommit = (tookMs) => commits.add(tookMs);
    collectDefaultMetrics({ register: this.#registry });
  }

  get contentType(): string {
    return this.#registry.contentType;
  }

  async read(): Promise<string> {
    await this.#workers?.readFigures();
    return this.#registry.metrics();
  }

  #gauge(name: string, help: string, labelNames: string[], read: () => Sample[]): void {
    this.#register(Gauge, name, help, labelNames, read);
  }

  #counter(name: string, help: string, labelNames: string[], read: () => Sample[]): void {
    this.#register(Counter, name, help, labelNames, read);
  }

  #register(
    Kind: typeof Gauge | typeof Counter,
    name: string,
    help: string,
    labelNames: string[],
    read: () => Sample[],
  ): void {
    const collect = (): void => {
      metric.reset();
      for (const [labels, value] of read()) metric.inc(labels, value);
    };
    const metric = new Kind({
      name: `tickwork_${name}`,
      help,
      labelNames,
      registers: [this.#registry],
      collect,
    });
  }

  #timings(name: string, help: string, timings: Timings): void {
    this.#registry.registerMetric(timings.asMetric(`tickwork_${name}`, help));
  }
}

function oldCodeRoomsIn({ name, rooms, bundle }: GameRooms): Sample[] {
  const causes = [...rooms.values()].flatMap((room) =>
    room.status.code === bundle.hash ? [] : causeOfOldCode(room.metadata, bundle.hash),
  );
  return OLD_CODE_CAUSES.map((cause) => [
    { game: name, cause },
    causes.filter((each) => each === cause).length,
  ]);
}
