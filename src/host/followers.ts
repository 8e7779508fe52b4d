import type { FollowTarget } from "../core/protocol/client-message.ts";
import { encodeServerPacket } from "../core/protocol/server-packet.ts";
import type { Entry, Frame } from "../core/simulation/frame.ts";
import type { MayFollow } from "../core/simulation/simulation.ts";
import type { Followed, Peer } from "./peer.ts";
import type { Roster } from "./roster.ts";

/** A switch costs a snapshot, so a spectator gets one only this often. Of the requests in between, the last counts. */
const SWITCH_INTERVAL_MS = 250;

interface Decision {
  readonly followed: Followed | undefined;
  /** Set if it had asked. */
  readonly isGranted: boolean | undefined;
}

/** Decides at each tick whose view each spectator is sent. */
export class Followers {
  readonly #roster: Roster;
  readonly #playersAfter: (entries: readonly Entry[]) => string[];
  readonly #decisions = new Map<Peer, Decision>();
  #faults: unknown[] = [];

  constructor(roster: Roster, playersAfter: (entries: readonly Entry[]) => string[]) {
    this.#roster = roster;
    this.#playersAfter = playersAfter;
  }

  /** The players who are followed once the decisions are carried out. */
  get players(): string[] {
    return [...this.#decisions.values()].flatMap(({ followed }) => followed?.id ?? []);
  }

  /** Asks the game, under the caller's guard, once a frame has run. It changes nothing, as the frame may run again. */
  decide({ entries }: Frame, nowMs: number): void {
    const { simulation } = this.#roster.authority;
    let players: string[] | undefined;
    let mayFollow: MayFollow | undefined;
    this.#decisions.clear();
    this.#faults = [];
    const judge = (peer: Peer, target: FollowTarget, id = target): Followed | undefined => {
      players ??= this.#playersAfter(entries);
      const player = players.find(
        (other) => (typeof id === "number" ? simulation.slotOf(other) : other) === id,
      );
      if (player === undefined || target === null) return undefined;
      try {
        mayFollow ??= simulation.openFollowRule?.();
        return mayFollow?.({ id: peer.id, data: peer.account?.data }, player)
          ? { id: player, target }
          : undefined;
      } catch (thrown) {
        this.#faults.push(thrown);
        return undefined;
      }
    };
    for (const peer of this.#roster.spectators.values()) {
      const asked = nowMs - peer.switchedAtMs >= SWITCH_INTERVAL_MS ? peer.asksToFollow : undefined;
      if (asked === undefined && !peer.followed) continue;
      const granted = asked === undefined ? undefined : judge(peer, asked);
      const isGranted = asked === undefined ? undefined : asked === null || granted !== undefined;
      // By its id, as a slot may have passed to another player.
      const followed = isGranted
        ? granted
        : peer.followed && judge(peer, peer.followed.target, peer.followed.id);
      this.#decisions.set(peer, { followed, isGranted });
    }
  }

  /** Carries the decisions out, before anything of their tick is sent. */
  apply(tick: number, nowMs: number): void {
    if (this.#decisions.size === 0) return;
    for (const thrown of this.#faults) this.#roster.options.observer.fault({ tick, thrown });
    for (const [peer, { followed, isGranted }] of this.#decisions) {
      const { channel } = peer;
      if (!channel) continue;
      if (followed?.id !== peer.followed?.id || followed?.target !== peer.followed?.target) {
        channel.updatedTick = undefined;
        channel.needsSetup = true;
      }
      peer.followed = followed;
      if (isGranted === undefined) continue;
      channel.followAnswer = { target: peer.asksToFollow ?? null, isGranted };
      peer.asksToFollow = undefined;
      peer.switchedAtMs = nowMs;
    }
    this.#decisions.clear();
  }

  /** Answers each request once its spectator has the state that follows from it. */
  answer(nowMs: number): void {
    for (const { channel } of this.#roster.spectators.values()) {
      if (!channel?.followAnswer || channel.updatedTick === undefined) continue;
      channel.send(encodeServerPacket({ control: { followAnswer: channel.followAnswer } }), false, nowMs);
      channel.followAnswer = undefined;
    }
  }
}
