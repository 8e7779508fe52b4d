import { describeDifference } from "../core/codec/plain.ts";
import { TickworkError } from "../core/errors.ts";
import { FrameDecoder } from "../core/journal/frame-stream.ts";
import type { CheckpointRecord, FramesRecord } from "../core/journal/record.ts";
import type { Lineage } from "../core/protocol/client-message.ts";
import { type Entry, type Frame, type LeaveReason, nowOf, SERVER_ID } from "../core/simulation/frame.ts";
import type { Game, Seed } from "../core/simulation/game.ts";
import type { Simulation } from "../core/simulation/simulation.ts";
import { addressToPeers } from "../core/simulation/slot-address.ts";
import type { AckRow } from "./ack-table.ts";
import type { Guard } from "./authority.ts";
import type { Ban } from "./ban-list.ts";
import type { EventBufferNotes, KeptEvent } from "./event-buffer.ts";
import type { KeptPlace } from "./kept-places.ts";
import { learnShapes } from "./penalties.ts";
import type { Request } from "./pending-requests.ts";
import type { LockNotes } from "./room-lock.ts";
import type { Sliced } from "./sliced.ts";
import { type TimerRow, Timers } from "./timers.ts";

/** A guard costs more than most ticks do. These ticks have run before, so there is little risk in sharing one. */
const TICKS_PER_GUARD = 24;

/** What a host remembers of its players, or what changed in that. The keys are a stored format. */
export interface HostNotes {
  /** The `AckTable`. */
  readonly lanes?: readonly AckRow[];
  readonly forgottenTick?: number;
  readonly lineage?: Lineage;
  readonly bans?: readonly Ban[];
  readonly mail?: number;
  /** All of them, if any has changed. */
  readonly keptLeaves?: readonly (readonly [id: string, reason: LeaveReason])[];
  /** All of them, if any has changed: the players who have not been back since a resumption, and its last tick. */
  readonly absent?: readonly (readonly [id: string, tick: number])[];
  /** All of them, if any has changed. */
  readonly places?: readonly KeptPlace[];
  /** Requests that are new or have changed, and the ids of those that are over. */
  readonly asked?: readonly Request[];
  readonly finished?: readonly string[];
  /** If it has changed; `null` for a room that has been unlocked. */
  readonly lock?: LockNotes | null;
  /** In the last notes of a room that has ended. */
  readonly announcement?: unknown;
}

/** All that a host notes in a checkpoint, beside the game's state. The keys are a stored format. */
export interface HostSnapshot {
  readonly present: readonly string[];
  /** Where format 1 has its `places`. */
  readonly reserved?: { readonly ids: readonly string[]; readonly untilMs: number };
  /** Entries that no tick had taken, and that nobody would send again. */
  readonly waiting: readonly Entry[];
  readonly history: EventBufferNotes;
  readonly ledger: readonly HostNotes[];
  /** Of the payloads that ticks have taken. */
  readonly shapes?: readonly string[];
  readonly timers?: readonly TimerRow[];
  /** The latest time that the game has been told. */
  readonly nowMs?: number;
}

/** A room as it stood at the end of its journal. */
export interface Resumption {
  readonly seed: Seed;
  readonly simulation: Simulation;
  readonly nextTick: number;
  readonly snapshot: HostSnapshot;
  /** The first tick whose hash came out otherwise than it was recorded, in a game that is not deterministic. */
  readonly divergedTick: number | undefined;
}

/** Runs a journal's last checkpoint and the frames after it. `game` must be the code that wrote them. */
export function* resume(
  game: Game,
  start: CheckpointRecord,
  records: readonly FramesRecord[],
  guard: Guard,
): Sliced<Resumption> {
  const { seed, firstTick, checkpoint } = start;
  const before = start.notes as HostSnapshot;
  const simulation = guard(() => game.restore(seed, checkpoint.saved), {
    savedBytes: checkpoint.saved.length,
  });
  const decoder = new FrameDecoder(checkpoint.stream, firstTick);
  let kept = keptIn(before.ledger.at(-1)) ?? [];
  const present = new Set([...before.present, ...kept]);
  const events: KeptEvent[] = [...before.history.events];
  const ledger = [...before.ledger];
  const shapes = new Set(before.shapes);
  const timers = new Timers(before.timers);
  let { waiting, nowMs = 0 } = before;
  let nextTick = firstTick;
  let divergedTick: number | undefined;
  /** Pauses after each tick. */
  function* replay(record: FramesRecord): Generator<void> {
    if (record.firstTick !== nextTick) {
      throw new TickworkError(
        "damaged",
        `The journal has no ticks from ${nextTick} to ${record.firstTick}. Restore it from a backup.`,
      );
    }
    for (const bytes of record.frames) {
      const frame = decoder.decode(bytes);
      nextTick = frame.tick + 1;
      if (frame.skipped || frame.slept) continue;
      if (waiting.length > 0) waiting = leftWaiting(waiting, frame);
      const emitted = simulation.step(frame);
      learnShapes(shapes, frame);
      timers.follow(frame, emitted);
      nowMs = Math.max(nowMs, nowOf(frame));
      for (const { kind, id } of frame.entries) {
        if (kind === "join") present.add(id);
        if (kind === "leave") present.delete(id);
      }
      for (const event of addressToPeers(emitted, simulation, present))
        events.push({ ...event, tick: frame.tick });
      yield;
    }
    const notes = record.notes as HostNotes | undefined;
    if (notes) ledger.push(notes);
    kept = keptIn(notes) ?? kept;
    // A leave that was kept is in no frame, but has been taken.
    if (notes?.keptLeaves) waiting = waiting.filter(({ id }) => !kept.includes(id));
    if (record.hash !== undefined && record.hash !== simulation.hash()) divergedTick ??= nextTick - 1;
  }
  function* replayAll(): Generator<void> {
    for (const record of records) yield* replay(record);
  }
  const ticks = replayAll();
  const frameCount = records.reduce((sum, { frames }) => sum + frames.length, 0);
  const workload = { ticks: Math.min(frameCount, TICKS_PER_GUARD), savedBytes: checkpoint.saved.length };
  for (let isDone = records.length === 0; !isDone; ) {
    const hasTime = yield;
    isDone = guard(() => {
      for (let count = 1; !ticks.next().done; count++)
        if (count === TICKS_PER_GUARD || !hasTime()) return false;
      return true;
    }, workload);
  }
  const snapshot: HostSnapshot = {
    present: [...present].filter((id) => !kept.includes(id)),
    reserved: before.reserved,
    waiting,
    history: { ...before.history, events },
    ledger,
    shapes: [...shapes],
    timers: timers.rows,
    nowMs,
  };
  return { seed, simulation, nextTick, snapshot, divergedTick };
}

function keptIn(notes: HostNotes | undefined): string[] | undefined {
  return notes?.keptLeaves?.map(([id]) => id);
}

/** What a tick that ran has not taken. It takes the server's entries at once, and a leaver's in their order. */
function leftWaiting(waiting: readonly Entry[], { entries }: Frame): Entry[] {
  let left = waiting.filter(
    ({ id }) => id !== SERVER_ID && !entries.some((entry) => entry.kind === "leave" && entry.id === id),
  );
  for (const ran of entries) {
    const at = left.findIndex(
      (entry) =>
        entry.kind === "event" &&
        ran.kind === "event" &&
        entry.id === ran.id &&
        !describeDifference(entry.data, ran.data, "data"),
    );
    // The leaver's events before this one were blamed.
    left = left.filter(({ id }, index) => id !== ran.id || index > at);
  }
  return left;
}
