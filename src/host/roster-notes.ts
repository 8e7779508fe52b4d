// A roster as the journal keeps it.
import { absentAmong } from "./liveness.ts";
import type { HostNotes, HostSnapshot } from "./resumption.ts";
import { lockIn } from "./room-lock.ts";
import type { Roster } from "./roster.ts";
import { Timers } from "./timers.ts";

export function snapshotRoster(roster: Roster, events: HostSnapshot["history"], nowMs: number): HostSnapshot {
  const { inbox } = roster;
  const keptLeaves = inbox.keptLeaves.size > 0 ? [...inbox.keptLeaves] : undefined;
  return {
    present: inbox.presentIds(),
    waiting: inbox.unrepeatable((peer) => roster.players.get(peer.id) !== peer),
    history: events,
    timers: inbox.timers.rows,
    ledger: [
      {
        lanes: roster.acks.rows(),
        forgottenTick: roster.acks.forgottenTick,
        lineage: roster.lineage,
        bans: roster.bans.inForce(nowMs),
        mail: inbox.mailTaken,
        keptLeaves,
        absent: absentAmong(roster.players.values()),
        places: roster.places.inForce(nowMs),
        asked: roster.requests.all,
        lock: roster.lock.notes ?? undefined,
        announcement: roster.announcement,
      },
    ],
  };
}

/** What the journal has yet to be told, if anything. */
export function takeRosterChanges(roster: Roster): HostNotes | undefined {
  const rows = roster.acks.takeChanges();
  const bans = roster.bans.takeChanges();
  const rest = roster.inbox.takeChanges();
  const absent = roster.hasAnyReturned ? absentAmong(roster.players.values()) : undefined;
  roster.hasAnyReturned = false;
  const [places, requests] = [roster.places.takeChanges(), roster.requests.takeChanges()];
  const [lock, { announcement }] = [roster.lock.takeChanges(), roster];
  const hasChanges = rows || bans || rest || absent || places || requests || lock !== undefined;
  if (!hasChanges && announcement === undefined) return undefined;
  return { lanes: rows ?? [], bans, absent, ...rest, places, ...requests, lock, announcement };
}

/** Takes back the players of a resumed room. Each has the grace time to return. */
export function restoreRoster(
  roster: Roster,
  { present, waiting, reserved, history, ledger, timers }: HostSnapshot,
  nowMs: number,
): void {
  roster.inbox.timers = new Timers(timers);
  for (const notes of ledger) {
    for (const row of notes.lanes ?? []) roster.acks.restore(row);
    roster.acks.forgottenTick = notes.forgottenTick ?? roster.acks.forgottenTick;
    for (const ban of notes.bans ?? []) roster.bans.restore(ban);
    roster.inbox.restore(notes);
    roster.announcement = notes.announcement;
  }
  roster.lock.restore(lockIn(ledger));
  const matched = reserved?.ids.map((id) => [id, reserved.untilMs] as const);
  roster.places.restore(ledger.findLast((notes) => notes.places)?.places ?? matched ?? []);
  const absent = new Map(ledger.findLast((notes) => notes.absent)?.absent);
  for (const id of present) {
    const isLeaving = waiting.some((entry) => entry.kind === "leave" && entry.id === id);
    const peer = roster.seatResumed(id, isLeaving);
    peer.droppedAtMs = nowMs;
    // Whatever it has of later ticks, an earlier crash undid.
    peer.undoneAfterTick = peer.eventsSentThrough = absent.get(id) ?? peer.eventsSentThrough;
    peer.eventsAckedThrough = Math.min(peer.eventsSentThrough, (history.events.at(0)?.tick ?? Infinity) - 1);
  }
  roster.requests.restore(ledger, (id) => roster.players.has(id));
  for (const entry of waiting) {
    // A page that is moved is told how many of its events this room took.
    const mover = entry.kind === "event" ? roster.requests.transferOf(entry.id)?.departing : undefined;
    const acks = mover && roster.acks.open(entry.id, { instance: mover.instance, firstEvent: 0 });
    if (acks) acks.received++;
    roster.inbox.add({ entry, peer: roster.inbox.present.find(({ id }) => id === entry.id), acks });
  }
  roster.retryLeaves();
}
