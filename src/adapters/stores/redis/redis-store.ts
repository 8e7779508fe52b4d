import { type Budget, bundleChanges, QUEUES, roomsToDelete } from "../../../runtime/retention.ts";
import type {
  Claimed,
  Committed,
  EntryWrite,
  GameCounts,
  Held,
  Located,
  NodeInfo,
  Posted,
  RoomName,
  RoomWrite,
  Store,
  StoreEntry,
  SweepResult,
} from "../../../runtime/store.ts";
import { RedisConnection } from "./redis-connection.ts";

type Bytes = Buffer | null;
type BundleRows = [hash: Buffer, unusedSinceMs: number, isInLog: number][];
type Swept = [due: Buffer[][], reports: Buffer[], cursor: Buffer];
type Retained = [
  nowMs: number,
  heads: [bytes: number, oldest: [id: Buffer, sinceMs: number, bytes: number][]][],
  bundles: BundleRows,
  nodes: Buffer[],
];

/** Connects to Redis or Valkey, and checks that it keeps what it is given. */
export async function openRedisStore(url: string): Promise<Store> {
  const connection = new RedisConnection(url);
  await connection.open();
  return new RedisStore(connection);
}

class RedisStore implements Store {
  readonly #redis: RedisConnection;
  /** Where the last sweep's page of reports ended. */
  #cursor = "0";

  constructor(redis: RedisConnection) {
    this.#redis = redis;
  }

  async heartbeat(node: NodeInfo, leaseMs: number, succeeds: boolean): Promise<NodeInfo[]> {
    return (
      await this.#redis.ask<Buffer[]>("heartbeat", { info: JSON.stringify(node), leaseMs, succeeds })
    ).map(parsed<NodeInfo>);
  }

  async retire(node: string): Promise<void> {
    await this.#redis.ask("retire", { node });
  }

  async locate(name: RoomName): Promise<Located | undefined> {
    const found = await this.#redis.ask<[Buffer, Bytes] | null>("locate", { name });
    return found ? { id: String(found[0]), owner: found[1] ? parsed(found[1]) : undefined } : undefined;
  }

  async claim(
    name: RoomName,
    node: string,
    freshId?: string,
  ): Promise<Claimed | Required<Located> | undefined> {
    const found = await this.#redis.ask<[Buffer, Bytes, number, number, Buffer[], Bytes, Bytes] | null>(
      "claim",
      {
        name,
        node,
        freshId,
      },
    );
    if (!found) return undefined;
    const [id, owner, epoch, nextSeq, records, metadata, wakeAtMs] = found;
    if (owner) return { id: String(id), owner: parsed(owner) };
    return {
      id: String(id),
      epoch,
      nextSeq,
      records: records.map(plain),
      metadata: metadata?.toString(),
      wakeAtMs: wakeAtMs ? Number(wakeAtMs) : undefined,
    };
  }

  async reclaim(name: RoomName, node: string, held: Held): ReturnType<Store["reclaim"]> {
    const found = await this.#redis.ask<[number, number] | null>("reclaim", { name, node, ...held });
    return found ? { id: held.id, epoch: found[0], nextSeq: found[1] } : undefined;
  }

  async hasEnded(id: string, name: RoomName): Promise<boolean> {
    return (await this.#redis.ask("hasEnded", { id, name })) !== null;
  }

  async commit(node: string, writes: readonly RoomWrite[]): Promise<Committed> {
    const described = writes.map(({ records, ...write }) => ({
      ...write,
      checkpoints: records.map(({ isCheckpoint, code }) => isCheckpoint && code),
    }));
    const records = writes.flatMap((write) =>
      write.records.map(({ bytes }) => Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length)),
    );
    const [fenced, boxes] = await this.#redis.ask<[Buffer[], [Buffer, Buffer, Buffer[]][]]>(
      "commit",
      { node, writes: described },
      records,
    );
    const mail = boxes.flatMap(([game, key, letters]) =>
      letters.map(String).map((letter) => ({
        game: String(game),
        key: String(key),
        serial: Number.parseInt(letter, 10),
        json: letter.slice(letter.indexOf(" ") + 1),
      })),
    );
    return { fenced: fenced.map(String), mail };
  }

  async post(name: RoomName, json: string, maxWaiting: number): Promise<Posted> {
    const outcome = await this.#redis.ask("post", { name, json, maxWaiting });
    return Array.isArray(outcome) ? { unwritten: String(outcome[0]) } : (String(outcome) as Posted);
  }

  async sweep(node: string, games: readonly string[], keepMs: number, budget?: Budget): Promise<SweepResult> {
    await this.#purge(keepMs, budget);
    // Last, or a report that is finished meanwhile would be offered, and delivered, again.
    const request = { node, games, cursor: this.#cursor };
    const [due, reports, cursor] = await this.#redis.ask<Swept>("sweep", request);
    this.#cursor = String(cursor);
    return {
      due: due.map(([game, key]) => ({ game: String(game), key: String(key) })),
      reports: reports.map(parsed<SweepResult["reports"][number]>),
    };
  }

  async finishReport(id: string): Promise<void> {
    await this.#redis.ask("finishReport", { id });
  }

  async countReports(roomId: string): Promise<number> {
    return (await this.#scan("scanReports", { match: startingWith(`${roomId}-`) })).length;
  }

  async games(): Promise<GameCounts[]> {
    const counts = new Map<string, { game: string; rooms: number; reports: number }>();
    for (const [operation, what] of [
      ["scanRooms", "rooms"],
      ["scanReports", "reports"],
    ] as const) {
      for (const [game] of await this.#scan(operation, { match: "*", withGame: true })) {
        const count = counts.get(game) ?? { game, rooms: 0, reports: 0 };
        count[what]++;
        counts.set(game, count);
      }
    }
    return [...counts.values()];
  }

  async keys(game: string): Promise<string[]> {
    return (await this.#scan("scanRooms", { match: startingWith(`${game}/`) })).map(([, key]) => key);
  }

  async list(game: string): ReturnType<Store["list"]> {
    return (await this.#redis.ask<Buffer[][]>("list", { game })).map(([key, listing]) => ({
      key: String(key),
      listing: String(listing),
    }));
  }

  async readLog(room: RoomName | string, last?: number): Promise<Uint8Array[] | undefined> {
    const request = { [typeof room === "string" ? "id" : "name"]: room, from: -(last ?? 0) };
    return (await this.#redis.ask<Buffer[] | null>("readLog", request))?.map(plain);
  }

  async readEntries(namespace: string, id?: string): Promise<StoreEntry[]> {
    const texts = (await this.#redis.ask<Buffer[]>("readEntries", { namespace, id })).map(String);
    return texts.flatMap((text, index) => (index % 2 === 0 ? { id: text, json: texts[index + 1] } : []));
  }

  async compareAndSet(lists: readonly (readonly EntryWrite[])[]): Promise<boolean[]> {
    return (await this.#redis.ask<number[]>("compareAndSet", { lists })).map(Boolean);
  }

  async saveBundle(hash: string, json: string): Promise<void> {
    await this.#redis.ask("saveBundle", { hash }, [Buffer.from(json)]);
  }

  async loadBundle(hash: string): Promise<string | undefined> {
    return (await this.#redis.ask<Bytes>("loadBundle", { hash }))?.toString();
  }

  async close(): Promise<void> {
    this.#redis.close();
  }

  async #purge(keepMs: number, budget: Budget | undefined): Promise<void> {
    const request = { queues: QUEUES };
    const [nowMs, headRows, bundleRows, nodes] = await this.#redis.ask<Retained>("listRetained", request);
    const heads = headRows.map(([bytes, oldest], index) => ({
      queue: QUEUES[index],
      bytes,
      oldest: oldest.map(([id, sinceMs, bytes]) => ({ id: String(id), sinceMs, bytes })),
    }));
    const rooms = roomsToDelete(heads, nowMs, keepMs, budget);
    const bundles = (
      rooms.length > 0 ? await this.#redis.ask<BundleRows>("deleteRooms", { rooms }) : bundleRows
    ).map(([hash, sinceMs, isInLog]) => ({
      hash: String(hash),
      unusedSinceMs: sinceMs || null,
      isInLog: isInLog === 1,
    }));
    const changes = bundleChanges(bundles, nodes.map(parsed<NodeInfo>), nowMs, keepMs);
    if (changes.length > 0) await this.#redis.ask("changeBundles", { changes });
  }

  /** A page at a time, so that no commit waits long behind it. A scan may give an id twice. */
  async #scan(operation: string, request: object): Promise<string[][]> {
    const found = new Map<string, string[]>();
    let cursor = "0";
    do {
      const [next, rows] = await this.#redis.ask<[Buffer, Buffer[][]]>(operation, { ...request, cursor });
      for (const [id, ...fields] of rows) found.set(String(id), fields.map(String));
      cursor = String(next);
    } while (cursor !== "0");
    return [...found.values()];
  }
}

function startingWith(text: string): string {
  return `${text.replace(/[*?[\]\\]/g, "\\$&")}*`;
}

function parsed<Value>(json: Buffer): Value {
  return JSON.parse(json.toString());
}

/** A Buffer's `slice` is a view where a Uint8Array's is a copy, and readers expect the latter. */
function plain(buffer: Buffer): Uint8Array {
  return new Uint8Array(buffer);
}
