import { TickworkError } from "../../core/errors.ts";
import { fromBase64, toBase64 } from "../base64.ts";
import type { EntryWrite, RoomName, Store } from "../store.ts";

export const BACKUP_MS = 7 * 24 * 60 * 60 * 1000;
/** Past either, a room's oldest backups go before their time. */
const MOST_BACKUPS = 100;
const MOST_BYTES = 64 * 1024 * 1024;
/** What a backup is `before`, if a restore made it. */
export const RESTORE = "restore";
/** One entry a room, so that listing reads no state. */
const INDEX_NAMESPACE = "backups";
const DATA_NAMESPACE = "backup-data";

/** A room's state from just before something replaced it. */
export interface Backup extends RoomName {
  readonly roomId: string;
  /** The length of the room's journal at the time, which tells it from the room's others. */
  readonly number: number;
  readonly atMs: number;
  readonly tick: number;
  readonly bytes: number;
  /** The hash of the code that took the room over, or `RESTORE`. */
  readonly before: string;
  /** For one that a restore made: the number of the backup that was restored. */
  readonly restored?: number;
}

/** Every room's backups, each room's oldest first. */
export async function listBackups(store: Store, nowMs: number): Promise<Backup[]> {
  return (await store.readEntries(INDEX_NAMESPACE)).flatMap(({ json }) => unexpired(json, nowMs));
}

/** The changes that add a backup, whose content is a checkpoint record. Only the room's owner may make them. */
export async function backupEntries(
  store: Pick<Store, "readEntries">,
  about: Omit<Backup, "bytes">,
  record: Uint8Array,
): Promise<EntryWrite[]> {
  const backup: Backup = { ...about, bytes: record.length };
  const id = `${backup.game}/${backup.key}`;
  const [index] = await store.readEntries(INDEX_NAMESPACE, id);
  // An owner that died before its first commit leaves a backup of this very state.
  const kept = [
    ...unexpired(index?.json ?? "[]", backup.atMs).filter((old) => idOf(old) !== idOf(backup)),
    backup,
  ];
  const evicted: Backup[] = [];
  const isOver = (): boolean =>
    kept.length > MOST_BACKUPS || kept.reduce((sum, { bytes }) => sum + bytes, 0) > MOST_BYTES;
  while (kept.length > 1 && isOver()) evicted.push(...kept.splice(0, 1));
  return [
    { namespace: INDEX_NAMESPACE, id, json: JSON.stringify(kept), forMs: BACKUP_MS },
    { namespace: DATA_NAMESPACE, id: idOf(backup), json: `"${toBase64(record)}"`, forMs: BACKUP_MS },
    ...evicted.map((old) => ({ namespace: DATA_NAMESPACE, id: idOf(old) })),
  ];
}

/** The checkpoint record that a backup holds. */
export async function readBackup(store: Store, backup: Backup): Promise<Uint8Array> {
  const [entry] = await store.readEntries(DATA_NAMESPACE, idOf(backup));
  if (!entry) throw new TickworkError("no-backup", "The backup has just run out: each is kept for 7 days.");
  return fromBase64(JSON.parse(entry.json));
}

function unexpired(json: string, nowMs: number): Backup[] {
  return (JSON.parse(json) as Backup[]).filter(({ atMs }) => nowMs - atMs < BACKUP_MS);
}

function idOf({ roomId, number }: Backup): string {
  return `${roomId}-${number}`;
}
