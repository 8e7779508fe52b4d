import { TickworkError } from "../../core/errors.ts";
import type { Logger } from "../logger.ts";
import type { Ports } from "../ports.ts";
import type { GameCounts, NodeInfo, Store, StoredReport } from "../store.ts";
import { MaintenanceLease } from "./maintenance-lease.ts";

/** So that discarding purges nothing else. */
const KEEP_ALL_MS = 9e12;

/** Throws `"stranded-rooms"` if the store has rooms or reports of a game that is not one of `names`, nor any live node's. */
export async function refuseStranded(
  ports: Ports,
  names: readonly string[],
  otherGames: readonly string[] = [],
): Promise<void> {
  const others = (await ports.store.games()).filter(
    ({ game }) => !names.includes(game) && !otherGames.includes(game),
  );
  if (others.length === 0) return;
  const lease = new MaintenanceLease(ports);
  const unserved = await lease.unserved(others.map(({ game }) => game)).finally(() => lease.leave());
  const stranded = others.filter(({ game }) => unserved.includes(game));
  if (stranded.length > 0) throw new TickworkError("stranded-rooms", describeStranded(stranded, names));
}

/** A rolling deploy passes the check at its start, and strands a game only when the last old node goes. */
export class StrandedWatch {
  /** The games that only other nodes served at the last look. */
  #elsewhere: readonly string[] = [];

  constructor(
    private readonly store: Store,
    private readonly logger: Logger,
    private readonly names: readonly string[],
    private readonly otherGames: readonly string[] = [],
  ) {}

  /** Logs what the departure of nodes has stranded. */
  async check(nodes: readonly NodeInfo[]): Promise<void> {
    const served = nodes.flatMap(({ codes }) => Object.keys(codes));
    const left = this.#elsewhere.filter((game) => !served.includes(game));
    const stranded =
      left.length > 0 ? (await this.store.games()).filter(({ game }) => left.includes(game)) : [];
    this.#elsewhere = served.filter((game) => !this.names.includes(game) && !this.otherGames.includes(game));
    if (stranded.length > 0) this.logger.error(describeStranded(stranded, this.names));
  }
}

/** What is stranded, and both ways out. `names` are the games that are served. */
function describeStranded(stranded: readonly GameCounts[], names: readonly string[]): string {
  const lines = stranded.flatMap(({ game, rooms, reports }) => [
    `The store has ${count(rooms, "live room")} and ${count(reports, "undelivered report")} of the game "${game}", which no server runs.`,
    `  To keep them, give the game that name in tickwork.config.ts: games: { ${JSON.stringify(game)}: "./path/to/its/entry.ts" }`,
    `  To give them up, run: tickwork discard ${game}   (with this server's --data or --redis)`,
    `  If another server will run it, say so in the config: otherGames: [${JSON.stringify(game)}]`,
  ]);
  const served = names.map((name) => JSON.stringify(name)).join(", ");
  return [
    ...lines,
    `This server runs ${served}. Without a config, a game is named after its entry's file.`,
  ].join("\n");
}

/** Ends every room of a game that no node serves, without running it, and hands each of its reports to `onReport` in place of its hook. */
export async function discardGame(
  ports: Ports,
  game: string,
  onReport: (report: StoredReport) => void,
): Promise<GameCounts> {
  const { store } = ports;
  const all = await store.games();
  const counts = all.find((counts) => counts.game === game);
  if (!counts) {
    const known = all.map(({ game }) => JSON.stringify(game)).join(", ") || "no game";
    throw new TickworkError(
      "unknown-game",
      `The store has no rooms or reports of "${game}". It has those of ${known}.`,
    );
  }
  const lease = new MaintenanceLease(ports);
  const served = new TickworkError(
    "game-served",
    `A running server has the game "${game}". Stop it first, or take the game out of its config.`,
  );
  try {
    if ((await lease.unserved([game])).length === 0) throw served;
    for (const key of await store.keys(game)) {
      const claimed = await store.claim({ game, key }, lease.id);
      if (!claimed) continue;
      if ("owner" in claimed) throw served;
      const { id, epoch, nextSeq: firstSeq } = claimed;
      const { fenced } = await store.commit(lease.id, [{ id, epoch, firstSeq, records: [], parting: "end" }]);
      if (fenced.length > 0) throw served;
    }
    // A sweep gives a page of all games' reports at a time, and starts again after the last.
    for (let left = counts.reports; left > 0; ) {
      if ((await lease.heartbeat()).some(({ codes }) => Object.hasOwn(codes, game))) throw served;
      const { reports } = await store.sweep(lease.id, [game], KEEP_ALL_MS);
      for (const report of reports) {
        onReport(report);
        await store.finishReport(report.id);
      }
      if (reports.length > 0) continue;
      await lease.pause();
      left = (await store.games()).find((now) => now.game === game)?.reports ?? 0;
    }
    return counts;
  } finally {
    await lease.leave();
  }
}

export function count(number: number, noun: string): string {
  return `${number} ${noun}${number === 1 ? "" : "s"}`;
}
