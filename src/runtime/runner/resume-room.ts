import { TickworkError } from "../../core/errors.ts";
import type { CheckpointRecord, FramesRecord, RecordCodec } from "../../core/journal/record.ts";
import { isStoppage } from "../../host/authority.ts";
import { checkMigration, MigrationError } from "../../host/migration-check.ts";
import { requestsIn } from "../../host/pending-requests.ts";
import { type Resumption, resume } from "../../host/resumption.ts";
import { backupEntries } from "../rooms/backups.ts";
import type { FailedTrial, RoomMetadata } from "../rooms/metadata.ts";
import type { Claimed, RoomName } from "../store.ts";
import type { BundleCache, Code } from "./bundle-cache.ts";
import type { GamePolicy } from "./room-runner.ts";
import type { RunnerServices } from "./runner-services.ts";
import { RECENT_RECORDS, storedPlay } from "./stored-play.ts";

const DEFAULT_FINISH_MS = 60 * 60 * 1000;
/** It is written again with each checkpoint. */
const MESSAGE_LENGTH = 2000;

export interface ResumedRoom {
  /** The code that wrote its journal, and has now run it to its end. */
  readonly code: Code;
  readonly resumption: Resumption;
  readonly metadata: RoomMetadata;
  /** The code that it goes over to before its next tick. That has passed its trial, and the backup is durable. */
  readonly next?: Code;
}

/** A claimed room's last checkpoint, and the frames after it. */
export function readClaimed({ records }: Claimed, codec: RecordCodec): [CheckpointRecord, FramesRecord[]] {
  const [start, ...rest] = records.map((bytes) => codec.decode(bytes));
  if (start?.kind !== "checkpoint" || rest.some(({ kind }) => kind !== "frames")) {
    throw new TickworkError("damaged", "The journal has lost its last checkpoint. Restore it from a backup.");
  }
  return [start, rest as FramesRecord[]];
}

/** A checkpoint of where a room stands once it is resumed from `start`. No frames may follow it. */
export function checkpointAt(
  start: CheckpointRecord,
  { simulation, nextTick, snapshot }: Resumption,
): CheckpointRecord {
  const checkpoint = { ...start.checkpoint, saved: simulation.save() };
  return { ...start, firstTick: nextTick, notes: snapshot, checkpoint };
}

/** Brings a stored room to where it stood, under the code that wrote it, and decides which code goes on. */
export async function resumeRoom(
  name: RoomName,
  claimed: Claimed,
  bundles: BundleCache,
  options: GamePolicy,
  services: RunnerServices,
): Promise<ResumedRoom> {
  const { owner, clock, records, guard, slicer } = services;
  const [start, rest] = readClaimed(claimed, records);
  const code = await bundles.find(start.code);
  const resumption = await slicer.run(resume(code.game, start, rest, guard));
  const {
    finishByMs: deadlineMs,
    failedTrial,
    isNewer,
    ...metadata
  }: RoomMetadata = JSON.parse(claimed.metadata ?? "{}");
  const stay = (facts: RoomMetadata = {}): ResumedRoom => ({
    code,
    resumption,
    metadata: { ...metadata, ...facts },
  });
  const next = bundles.current;
  if (code === next) return stay();

  const latest = checkpointAt(start, resumption);
  // The store may fail from here on. Otherwise its first tick takes the memory back.
  resumption.simulation.dispose();
  // The room's code may be the newer of the two, and state never goes back to old code.
  if (!(await owner.mayMigrate(name.game, start.code))) return stay({ failedTrial, isNewer: true });
  const { hash } = next.loaded.bundle;
  if (metadata.undoneCode === hash) return stay();
  if (failedTrial?.code === hash && failedTrial.isFinal) return stay({ failedTrial });

  const { present, timers = [], ledger } = resumption.snapshot;
  const policy = options.onDeploy ?? (code.game.settings.sync === "rollback" ? "finish" : "migrate");
  const finishByMs = deadlineMs ?? clock.now() + (options.finishMs ?? DEFAULT_FINISH_MS);
  const isFinishing = policy === "finish" && present.length > 0 && failedTrial?.code !== hash;
  if (isFinishing && clock.now() < finishByMs) return stay({ finishByMs });

  // After a clean stop no frames follow the last checkpoint.
  const recent = storedPlay((await owner.readLog(claimed.id, RECENT_RECORDS)) ?? [], start.code, records);
  const { seed, firstTick: nextTick, checkpoint } = latest;
  const requests = requestsIn(ledger);
  const room = {
    game: code.game,
    seed,
    saved: checkpoint.saved,
    nextTick,
    present,
    recent,
    timers,
    requests,
  };
  try {
    await slicer.run(checkMigration(room, { game: next.game, describe: next.loaded.describe }, guard));
  } catch (thrown) {
    if (thrown instanceof MigrationError) return stay({ failedTrial: failedTrialOf(thrown, hash) });
    throw thrown;
  }
  const backup = {
    ...name,
    roomId: claimed.id,
    number: claimed.nextSeq,
    atMs: clock.now(),
    tick: nextTick - 1,
    before: hash,
  };
  await owner.compareAndSet([await backupEntries(owner, backup, records.encode(latest))]);
  // A hot reload may have come in the meantime.
  if (bundles.current !== next) return resumeRoom(name, claimed, bundles, options, services);
  return { ...stay({ undoneCode: undefined }), next };
}

function failedTrialOf({ stage, message, cause }: MigrationError, code: string): FailedTrial {
  // What rests on the state alone is asked afresh, and so is what a change of the limits would mend.
  const isLimit = isStoppage(cause) || (cause instanceof TickworkError && cause.code.startsWith("too-"));
  const isFinal = stage !== "schema" && stage !== "migrate" && !isLimit;
  return { code, stage, message: message.slice(0, MESSAGE_LENGTH), isFinal };
}
