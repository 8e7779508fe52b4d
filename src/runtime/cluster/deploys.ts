import type { Logger } from "../logger.ts";
import type { Ports } from "../ports.ts";
import type { EntryWrite, NodeInfo, Store } from "../store.ts";

/** It has an entry for each game, and `LOSS` for a while after the store is found to have lost any. */
const NAMESPACE = "deploys";
const LOSS = "@loss";
const MOST_KEPT = 20;
const FOR_GOOD_MS = 3e12;

/** One deploy of a game's code. Code that is deployed again while it is the newest keeps its time. */
interface Deploy {
  readonly code: string;
  /** What tells it from other deploys of the same code: the operator's `deployId`, or the id of a lone node. */
  readonly id?: string;
  readonly atMs: number;
  /** Orders deploys that share a time, so that it is the oldest that is forgotten. */
  readonly serial: number;
  /** If it ran on a lone node: that node's address. */
  readonly url?: string;
}

export interface DeployOptions {
  readonly isCluster: boolean;
  readonly deployId?: string;
  /** How long no room is made after a loss, while the nodes write theirs back. */
  readonly recoveryMs: number;
  /** The store has lost what this node had seen in it. */
  onLoss(): void;
}

/**
 * The order in which each game's code was deployed. The store keeps it, so that it outlasts any node, and each node
 * remembers it, so that it outlasts the store.
 */
export class Deploys {
  /** Whether the store was lately found to have lost data, as of the last `sync`. */
  isRecovering = false;
  readonly #store: Store;
  readonly #clock: Ports["clock"];
  readonly #logger: Logger;
  readonly #options: DeployOptions;
  /** By game: this node's code, and the history, oldest first. */
  readonly #games = new Map<string, { code: string; history: readonly Deploy[]; json: string }>();
  #cluster: { readonly self: NodeInfo; readonly nodes: readonly NodeInfo[] } | undefined;
  /** The games whose code this node has yet to put on record. */
  readonly #unrecorded = new Set<string>();

  constructor({ store, clock, logger }: Ports, options: DeployOptions) {
    this.#store = store;
    this.#clock = clock;
    this.#logger = logger;
    this.#options = options;
  }

  /** This node runs this code from now on. */
  adopt(game: string, code: string): void {
    this.#games.set(game, { history: [], json: "", ...this.#games.get(game), code });
    this.#unrecorded.add(game);
  }

  /** When a game's code, by default this node's, was last deployed. Nothing, if that is not on record. */
  deployedAtMs(game: string, code = this.#games.get(game)?.code): number | undefined {
    return this.#games.get(game)?.history.findLast((deploy) => deploy.code === code)?.atMs;
  }

  /** How long ago the given code took over from other code, if it did, and whether newer code has come since. */
  describe(game: string, code: string): { versionAgeMs?: number; isOldVersion?: true } {
    const history = this.#games.get(game)?.history ?? [];
    const atMs = this.deployedAtMs(game, code) ?? -Infinity;
    const isChange = history.some((deploy) => deploy.code !== code && deploy.atMs < atMs);
    return {
      versionAgeMs: isChange ? Math.max(0, Math.ceil(this.#clock.now() - atMs)) : undefined,
      isOldVersion: history.some((deploy) => deploy.atMs > atMs) || undefined,
    };
  }

  /** Whether this node's code was deployed after the given code. What is not on record is older than all that is. */
  isNewerThan(game: string, code: string): boolean {
    return (this.deployedAtMs(game) ?? -Infinity) > (this.deployedAtMs(game, code) ?? -Infinity);
  }

  /** Call it with each heartbeat's answer: whether a start is a deploy depends on the node's address and company. */
  async record(self: NodeInfo, nodes: readonly NodeInfo[]): Promise<void> {
    if (self.url !== this.#cluster?.self.url)
      for (const game of this.#games.keys()) this.#unrecorded.add(game);
    this.#cluster = { self, nodes };
    if (this.#unrecorded.size > 0) await this.sync();
  }

  /** Learns what the store knows, and gives it what it lacks. */
  async sync(): Promise<void> {
    for (;;) {
      const entries = new Map((await this.#store.readEntries(NAMESPACE)).map(({ id, json }) => [id, json]));
      const recording = this.#cluster
        ? [...this.#unrecorded].map((game) => [game, this.#games.get(game)?.code])
        : [];
      const writes: EntryWrite[] = [];
      let isLoss = false;
      for (const [id, known] of this.#games) {
        const was = entries.get(id) ?? "";
        if (was !== known.json) Object.assign(known, merged(known.history, JSON.parse(was || "[]")));
        isLoss ||= was !== known.json;
        const own = this.#unrecorded.has(id) ? this.#ownDeploy(id, known.code, known.history) : undefined;
        const { json } = own ? merged(known.history, [own]) : known;
        if (json !== was) writes.push({ namespace: NAMESPACE, id, was, json, forMs: FOR_GOOD_MS });
      }
      this.isRecovering = isLoss || entries.has(LOSS);
      if (isLoss) writes.push({ namespace: NAMESPACE, id: LOSS, json: "1", forMs: this.#options.recoveryMs });
      if (this.isRecovering) this.#options.onLoss();
      if (writes.length === 0) return this.#noteRecorded(recording);
      // The next reading shows what came of it.
      await this.#store.compareAndSet([writes]);
    }
  }

  /** What this node's start adds to a history, if anything. */
  #ownDeploy(game: string, code: string, history: readonly Deploy[]): Deploy | undefined {
    if (!this.#cluster) return undefined;
    const { self, nodes } = this.#cluster;
    const { isCluster, deployId } = this.#options;
    const newest = history.at(-1);
    const isNewest = newest?.code === code;
    const atMs = isNewest ? newest.atMs : Math.max(Math.floor(this.#clock.now()), (newest?.atMs ?? -1) + 1);
    const isKnown = history.some(
      (old) => old.code === code && (deployId === undefined || old.id === deployId),
    );
    const isAlone = nodes.every(
      ({ id, codes, isDraining }) => id === self.id || isDraining || !Object.hasOwn(codes, game),
    );
    const url = isCluster && isAlone ? self.url : undefined;
    const serial = (newest?.serial ?? 0) + 1;
    if (!isKnown) return { code, id: deployId, atMs, serial, url };
    // An old node may restart at any time. But one that alone ran the newest code has been given this on purpose.
    const ranNewest =
      url !== undefined && history.some((old) => old.atMs === newest?.atMs && old.url === url);
    const isNews = isNewest ? url !== undefined && !ranNewest : !isCluster || ranNewest;
    return isNews ? { code, id: `${self.id} ${atMs}`, atMs, serial, url } : undefined;
  }

  #noteRecorded(recorded: readonly (string | undefined)[][]): void {
    for (const [game = "", code] of recorded) {
      const known = this.#games.get(game);
      if (known?.code !== code || !this.#unrecorded.delete(game)) continue;
      const self = this.#cluster?.self;
      const newest = known?.history.at(-1);
      if (self?.url === undefined) continue;
      const isPast = ({ atMs }: Deploy): boolean => atMs < Math.floor(self.startedAtMs);
      if (newest?.code !== code)
        this.#logger.warn(
          `${game}: other code (${newest?.code}) was deployed after this node's (${code}), so no room goes back to this. To move rooms to this code, as in a rollback or after one, start with a --deploy-id that has not been used.`,
        );
      else if (newest && !isPast(newest) && known?.history.some((old) => old.code === code && isPast(old)))
        this.#logger.info(
          `${game}: this start goes back to code that was deployed before (${code}), and so will its rooms. If that is a mistake, \`tickwork restore\` has their state from before.`,
        );
    }
  }
}

/** A deploy that a node recorded again, in a store that had lost it, keeps its first time. */
function merged(...lists: (readonly Deploy[])[]): { history: Deploy[]; json: string } {
  const keyOf = ({ code, id }: Deploy): string => `${code} ${id}`;
  const order = (deploy: Deploy): string => `${keyOf(deploy)} ${deploy.url}`;
  const sorted = lists
    .flat()
    .sort((a, b) => a.atMs - b.atMs || a.serial - b.serial || (order(a) < order(b) ? -1 : 1));
  const history = sorted
    .filter((deploy, index) => sorted.findIndex((other) => keyOf(other) === keyOf(deploy)) === index)
    .slice(-MOST_KEPT);
  return { history, json: history.length > 0 ? JSON.stringify(history) : "" };
}
