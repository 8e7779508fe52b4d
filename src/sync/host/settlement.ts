import { TickworkError } from "../../errors.ts";
import { Refusal } from "../../protocol/refusal.ts";
import { SPECTATOR_ID } from "../../simulation/frame.ts";
import type { Batch, Inbox, Waiting } from "./inbox.ts";
import type { HostObserver } from "./observer.ts";
import type { Referee, Ruling } from "./referee.ts";
import type { Roster } from "./roster.ts";
import { Strikes } from "./strikes.ts";

function joinFailed(): Refusal {
  return new Refusal(
    "join-failed",
    "The game threw an error when this player joined. The server's log says why.",
  );
}

/** Applies what each tick decided about each peer: who is in, who is out, and who is to blame. */
export class Settlement {
  readonly #inbox: Inbox;
  readonly #roster: Roster;
  readonly #referee: Referee;
  readonly #observer: HostObserver;
  readonly #strikes = new Strikes();

  constructor(inbox: Inbox, roster: Roster, referee: Referee, observer: HostObserver) {
    this.#inbox = inbox;
    this.#roster = roster;
    this.#referee = referee;
    this.#observer = observer;
  }

  /** Returns what has left the inbox. */
  settleBatch(batch: Batch, { frame: { tick }, culprits }: Ruling, nowMs: number): readonly Waiting[] {
    const taken = this.#inbox.consume(batch, culprits);
    for (const { entry, peer } of taken) {
      if (peer && entry.kind === "leave") this.#observer.left?.(peer, entry.reason);
      if (!peer || entry.kind !== "join" || culprits.has(peer.id)) continue;
      peer.hasJoined = true;
      peer.slot = this.#referee.simulation.slotOf(peer.id);
      peer.eventsSentThrough = peer.eventsAckedThrough = tick - 1;
      this.#observer.joined?.(peer);
    }
    for (const [sender, { thrown, actedAlone }] of culprits) {
      this.#observer.fault({ tick, thrown, sender });
      const peer = this.#roster.players.get(sender);
      // A peer that is back already is not the one whose leave was blamed.
      if (!peer || (!peer.hasJoined && !taken.some((waiting) => waiting.peer === peer))) continue;
      peer.release();
      const isGamesFault =
        !actedAlone || (thrown instanceof TickworkError && thrown.code === "forbidden-api");
      if (!peer.hasJoined) {
        this.#roster.expel(peer, joinFailed());
      } else if (!isGamesFault && this.#strikes.add(peer, this.#inbox.present, nowMs)) {
        this.#roster.expel(
          peer,
          new Refusal("faulty-input", "What this client sent kept making the game throw."),
        );
      }
    }
    return taken;
  }

  /** A peer whose view throws misses that update. One that has never had a view cannot be let in. */
  settleViews({ frame: { tick }, feed }: Ruling): void {
    if (!feed || feed.faults.size === 0) return;
    for (const [viewer, thrown] of feed.faults) {
      this.#observer.fault({ tick, thrown, sender: viewer === SPECTATOR_ID ? undefined : viewer });
      for (const peer of this.#roster.everyone) {
        if (peer.viewer === viewer && peer.channel?.isWelcomed === false)
          this.#roster.expel(peer, joinFailed());
      }
    }
  }
}
