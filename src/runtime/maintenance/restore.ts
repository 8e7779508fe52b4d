import { messageOf, TickworkError } from "../../core/errors.ts";
import { type CheckpointRecord, RecordCodec } from "../../core/journal/record.ts";
import type { Limits } from "../../core/protocol/limits.ts";
import { type Request, requestsIn } from "../../host/pending-requests.ts";
import { type HostSnapshot, resume } from "../../host/resumption.ts";
import { lockIn } from "../../host/room-lock.ts";
import { runWhole } from "../../host/sliced.ts";
import type { Ports } from "../ports.ts";
import { type Backup, backupEntries, listBackups, RESTORE, readBackup } from "../rooms/backups.ts";
import type { RoomMetadata } from "../rooms/metadata.ts";
import { lockEntry, unlockEntry } from "../rooms/restore-locks.ts";
import { labelOf } from "../rooms/room-key.ts";
import { type Code, loadStoredCode } from "../runner/bundle-cache.ts";
import { checkpointAt, readClaimed } from "../runner/resume-room.ts";
import type { Claimed, RoomWrite, Store } from "../store.ts";
import { MaintenanceLease } from "./maintenance-lease.ts";

/** How long servers are given to hand over any of the rooms that are left. */
const PATIENCE_MS = 15_000;

export interface RestoreServices extends Ports {
  readonly limits: Limits;
}

/** Which backups to restore. */
export interface BackupChoice {
  readonly game: string;
  /** Absent: every room of the game. */
  readonly key?: string;
  /** The start of the hash of the code to go back before, or `RESTORE`. */
  readonly before?: string;
  readonly number?: number;
}

/** The backups of rooms that have not ended, each room's oldest first. */
export async function restorableBackups(store: Store, nowMs: number): Promise<Backup[]> {
  const found: Backup[] = [];
  for (const backup of await listBackups(store, nowMs)) {
    if ((await store.locate({ game: backup.game, key: backup.key }))?.id === backup.roomId)
      found.push(backup);
  }
  return found;
}

/** One backup for each room. It throws `"no-backup"`, or `"ambiguous-backup"` where it would have to guess. */
export function chooseBackups(
  backups: readonly Backup[],
  { game, key, before, number }: BackupChoice,
): Backup[] {
  const matches = backups.filter(
    (backup) =>
      backup.game === game &&
      backup.key === (key ?? backup.key) &&
      backup.number === (number ?? backup.number) &&
      (before === undefined
        ? number !== undefined || backup.before !== RESTORE
        : backup.before.startsWith(before)),
  );
  if (matches.length === 0) {
    throw new TickworkError(
      "no-backup",
      `There is no such backup of ${key === undefined ? game : labelOf({ game, key })}. \`tickwork restore\` lists those of the last 7 days, of rooms that have not ended.`,
    );
  }
  const deploys = new Set(matches.map((backup) => backup.before));
  if (deploys.size > 1) {
    const flags = [...deploys].map((hash) => `--before ${hash}`).join(" or ");
    throw new TickworkError(
      "ambiguous-backup",
      `There are backups from several deploys. Choose one with ${flags}.`,
    );
  }
  const latest = [...new Map(matches.map((backup) => [backup.key, backup])).values()];
  // So that running it again, after it failed for some rooms, takes no play away from the others.
  const isDone = ({ roomId, number }: Backup): boolean =>
    backups.findLast((other) => other.roomId === roomId && other.before === RESTORE)?.restored === number;
  return key === undefined ? latest.filter((backup) => !isDone(backup)) : latest;
}

/**
 * Puts rooms back to their backups, and tells `report` of each, with why if it failed. A server that has one is
 * asked to save it and give it up, so a room never has two writers.
 */
export async function restoreRooms(
  services: RestoreServices,
  backups: readonly Backup[],
  report: (backup: Backup, failure?: string) => void,
): Promise<void> {
  const { store, clock } = services;
  const lease = new MaintenanceLease(services);
  const restorer = new Restorer(services, lease.id);
  let waiting = backups;
  try {
    for (let untilMs = Infinity; waiting.length > 0 && clock.now() < untilMs; ) {
      const owned: Backup[] = [];
      for (const backup of waiting) {
        await lease.heartbeat();
        try {
          if (await restorer.restore(backup)) report(backup);
          else owned.push(backup);
        } catch (thrown) {
          report(backup, messageOf(thrown));
        }
      }
      if (owned.length < waiting.length || untilMs === Infinity) untilMs = clock.now() + PATIENCE_MS;
      waiting = owned;
      await store.compareAndSet([waiting.map(lockEntry)]);
      if (waiting.length > 0) await lease.pause();
    }
    for (const backup of waiting)
      report(backup, "The server that has it did not give it up. Stop that, and try again.");
  } finally {
    await lease.leave();
  }
}

/** A transfer may have been made since, so it is not made again. One whose leave is on its way is owed no reply. */
function restoredRequest(request: Request): Request | Request[] {
  const { id, name, player, departing } = request;
  if (player === undefined) return request;
  return departing ? [] : { id, name, error: "The room was restored before the player could move." };
}

class Restorer {
  readonly #services: RestoreServices;
  readonly #nodeId: string;
  readonly #codec = new RecordCodec();
  readonly #codes = new Map<string, Code>();

  constructor(services: RestoreServices, nodeId: string) {
    this.#services = services;
    this.#nodeId = nodeId;
  }

  /** Says whether it did. If not, a server has the room. */
  async restore(backup: Backup): Promise<boolean> {
    const { store } = this.#services;
    const claimed = await store.claim({ game: backup.game, key: backup.key }, this.#nodeId);
    if (claimed && "owner" in claimed) return false;
    const ended = new TickworkError("no-such-room", "The room has ended.");
    if (!claimed) throw ended;
    const { id, epoch, nextSeq: firstSeq } = claimed;
    const release: RoomWrite = {
      id,
      epoch,
      firstSeq,
      records: [],
      entryWrites: [unlockEntry(backup)],
      parting: "release",
    };
    let write: Partial<RoomWrite>;
    try {
      if (id !== backup.roomId) throw ended;
      write = await this.#writeFor(backup, claimed);
    } catch (thrown) {
      await store.commit(this.#nodeId, [release]);
      throw thrown;
    }
    return (await store.commit(this.#nodeId, [{ ...release, ...write }])).fenced.length === 0;
  }

  async #writeFor(backup: Backup, claimed: Claimed): Promise<Partial<RoomWrite>> {
    const { store, clock } = this.#services;
    const codec = this.#codec;
    const then = codec.decode(await readBackup(store, backup)) as CheckpointRecord;
    // A room without its code could never be resumed.
    await this.#code(then.code);
    const now = await this.#latest(claimed);
    // Ticks and counts go on from where they are, or reports would share ids, and events and mail be taken twice.
    const { history, ledger } = now.notes as HostSnapshot;
    const snapshot = then.notes as HostSnapshot;
    // Its lock, its requests, and leaves that the game has yet to take, belong with its state.
    const keptLeaves = snapshot.ledger.findLast((notes) => notes.keptLeaves)?.keptLeaves ?? [];
    const finished = requestsIn(ledger).map(({ id }) => id);
    const asked = requestsIn(snapshot.ledger).flatMap(restoredRequest);
    const notes: HostSnapshot = {
      ...snapshot,
      history,
      ledger: [...ledger, { finished }, { keptLeaves, lock: lockIn(snapshot.ledger), asked }],
    };
    const bytes = codec.encode({ ...then, firstTick: now.firstTick, notes });
    const { finishByMs, failedTrial, ...kept }: RoomMetadata = JSON.parse(claimed.metadata ?? "{}");
    const metadata: RoomMetadata = {
      ...kept,
      undoneCode: backup.before === RESTORE ? undefined : backup.before,
      restoredToMs: backup.atMs,
    };
    const replaced = { ...backup, number: claimed.nextSeq, atMs: clock.now(), tick: now.firstTick - 1 };
    const entryWrites = await backupEntries(
      store,
      { ...replaced, before: RESTORE, restored: backup.number },
      codec.encode(now),
    );
    return {
      records: [{ bytes, isCheckpoint: true, code: then.code }],
      metadata: JSON.stringify(metadata),
      entryWrites: [...entryWrites, unlockEntry(backup)],
      // Some node must see whether the players of that time return.
      wakeAtMs: notes.present.length + asked.length > 0 || notes.timers ? 0 : undefined,
    };
  }

  async #latest(claimed: Claimed): Promise<CheckpointRecord> {
    const [start, rest] = readClaimed(claimed, this.#codec);
    if (rest.length === 0) return start;
    const resumption = runWhole(
      resume((await this.#code(start.code)).game, start, rest, this.#services.guard),
    );
    const latest = checkpointAt(start, resumption);
    resumption.simulation.dispose();
    return latest;
  }

  async #code(hash: string): Promise<Code> {
    const code = this.#codes.get(hash) ?? (await loadStoredCode(this.#services.store, hash, this.#services));
    this.#codes.set(hash, code);
    return code;
  }
}
