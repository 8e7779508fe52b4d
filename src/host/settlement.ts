import { TickworkError } from "../core/errors.ts";
import { Refusal } from "../core/protocol/refusal.ts";
import { type Entry, SERVER_ID, SPECTATOR_ID } from "../core/simulation/frame.ts";
import { type Authority, isStoppage, type TickResult } from "./authority.ts";
import type { Culprit } from "./blame.ts";
import type { Batch, Inbox, Waiting } from "./inbox.ts";
import type { Ledger } from "./ledger.ts";
import type { HostObserver } from "./observer.ts";
import type { Peer } from "./peer.ts";
import type { Roster } from "./roster.ts";
import { Strikes } from "./strikes.ts";

/** How long a player whose entries keep overrunning is kept out, unless new code comes first. */
const OVERRUN_BAN_MS = 60_000;

function joinFailed(): Refusal {
  return new Refusal(
    "join-failed",
    "The game threw an error when this player joined. The server's log says why.",
  );
}

/** Applies what each tick decided about each peer: who is in, who is out, and who is to blame. */
export class Settlement {
  readonly #inbox: Inbox;
  readonly #ledger: Ledger;
  readonly #roster: Roster;
  readonly #authority: Authority;
  readonly #observer: HostObserver;
  readonly #strikes = new Strikes();
  /** Who has been banned for overruns, and until when. */
  #bans: (readonly [id: string, untilMs: number])[] = [];

  constructor(inbox: Inbox, ledger: Ledger, roster: Roster, authority: Authority, observer: HostObserver) {
    this.#inbox = inbox;
    this.#ledger = ledger;
    this.#roster = roster;
    this.#authority = authority;
    this.#observer = observer;
  }

  /** Returns what has left the inbox. `hasStalled`: blame held the room up. */
  settleBatch(
    batch: Batch,
    { frame, verdict }: TickResult,
    hasStalled: boolean,
    nowMs: number,
  ): readonly Waiting[] {
    const { tick } = frame;
    const taken = this.#inbox.consume(batch, verdict);
    for (const { entry, peer } of taken) {
      if (!peer || verdict.culprits.has(entry)) continue;
      if (entry.kind === "leave") this.#observer.left?.(peer, entry.reason);
      if (entry.kind !== "join") continue;
      peer.hasJoined = true;
      peer.slot = this.#authority.simulation.slotOf(peer.id);
      peer.eventsSentThrough = peer.eventsAckedThrough = tick - 1;
      this.#observer.joined?.(peer);
      // It went while its join waited for blame.
      if (this.#roster.players.get(peer.id) !== peer) this.#inbox.addLeave(peer, "timeout");
    }
    this.#strikes.observe(frame);
    if (verdict.culprits.size === 0) return taken;

    const throwers = new Map<Peer, Entry[]>();
    for (const [entry, culprit] of verdict.culprits) {
      // A peer that is back already is not the one whose entry was blamed.
      const peer = (taken.find((waiting) => waiting.entry === entry) ?? { peer: this.#presentAs(entry.id) })
        .peer;
      this.#settleCulprit(entry, culprit, peer, tick, nowMs);
      if (peer && isSendersFault(entry, culprit)) throwers.set(peer, [...(throwers.get(peer) ?? []), entry]);
    }
    const seconds = tick / this.#authority.game.settings.tickRate;
    for (const [peer, entries] of throwers) {
      const isAlone = this.#strikes.addThrow(peer, this.#inbox.present, seconds);
      if (isAlone || (hasStalled && this.#strikes.addStall(peer, entries, seconds)))
        this.#roster.expel(
          peer,
          new Refusal("faulty-input", "What this client sent kept making the game throw."),
        );
    }
    return taken;
  }

  /** New code may have mended what overran. */
  pardon(nowMs: number): void {
    this.#strikes.forgetOverruns();
    for (const [id, untilMs] of this.#bans.splice(0)) if (untilMs > nowMs) this.#ledger.ban(id, 0);
  }

  /** A peer whose view throws misses that update. One that has never had a view cannot be let in. */
  settleViews({ frame: { tick }, feed }: TickResult): void {
    if (!feed || feed.faults.size === 0) return;
    for (const [viewer, thrown] of feed.faults) {
      this.#observer.fault({ tick, thrown, sender: viewer === SPECTATOR_ID ? undefined : viewer });
      for (const peer of this.#roster.everyone) {
        if (peer.viewer === viewer && peer.channel?.isWelcomed === false)
          this.#roster.expel(peer, joinFailed());
      }
    }
  }

  #presentAs(id: string): Peer | undefined {
    return this.#inbox.present.find((peer) => peer.id === id);
  }

  #settleCulprit(entry: Entry, culprit: Culprit, peer: Peer | undefined, tick: number, nowMs: number): void {
    const { thrown, actedAlone } = culprit;
    this.#observer.fault({ tick, thrown, sender: entry.id });
    if (entry.kind === "leave") {
      const message =
        "The game cannot take this player's leave. The leave and the player's place are kept until new code arrives.";
      this.#observer.fault({ tick, thrown: new TickworkError("leave-kept", message), sender: entry.id });
      this.#roster.keepPlace(entry.id);
      return;
    }
    if (peer && entry.kind === "join") this.#roster.expel(peer, joinFailed());
    if (peer && entry.kind === "input") {
      peer.release();
      const { predict, sync } = this.#authority.game.settings;
      if (peer.channel && (predict || sync === "rollback"))
        peer.channel.droppedInput = { tick, data: entry.data };
    }
    const hasOverrun = actedAlone && isStoppage(thrown) && entry.id !== SERVER_ID;
    if (hasOverrun && this.#strikes.addOverrun(entry.id, nowMs)) this.#ban(entry.id, nowMs);
  }

  #ban(id: string, nowMs: number): void {
    const ban = [id, nowMs + OVERRUN_BAN_MS] as const;
    this.#bans = [...this.#bans.filter(([, untilMs]) => untilMs > nowMs), ban];
    this.#ledger.ban(...ban);
    // It may have said goodbye already, with more of the same still waiting.
    this.#inbox.refuseEvents(id);
    const peer = this.#roster.players.get(id);
    if (peer)
      this.#roster.expel(
        peer,
        new Refusal("faulty-input", "What this client sent kept making ticks run too long."),
      );
  }
}

function isSendersFault({ kind }: Entry, { thrown, actedAlone }: Culprit): boolean {
  const isGamesFault = !actedAlone || (thrown instanceof TickworkError && thrown.code === "forbidden-api");
  return !isGamesFault && (kind === "event" || kind === "input");
}
