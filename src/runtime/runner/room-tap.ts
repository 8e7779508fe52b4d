import { describeDifference } from "../../core/codec/plain.ts";
import { roundSeenTick } from "../../core/protocol/seen-tick.ts";
import type { Sighting } from "../../core/protocol/sighting.ts";
import { type Effect, effectsIn } from "../../core/simulation/effect.ts";
import type { Entry, Frame } from "../../core/simulation/frame.ts";
import type { GameSettings } from "../../core/simulation/game.ts";
import type { RewindListener, Simulation } from "../../core/simulation/simulation.ts";
import { rewindTicks, rewoundTick } from "../../game/history/history.ts";
import type { TickResult } from "../../host/authority.ts";
import type { SleepObstacle } from "../../host/sleep.ts";
import type { TimerRow } from "../../host/timers.ts";
import type { HostedRoom } from "./hosted-room.ts";
import type { GamePolicy } from "./room-runner.ts";

type Sent = Extract<Entry, { kind: "event" | "input" }>;

/** How a tick left a room: asleep, with nothing to tick for, or else awake for this reason. */
export type Wakefulness =
  | "asleep"
  | "empty"
  | "ended"
  | "stopped"
  | "paused"
  | "world"
  | "entry"
  | "emitted"
  | NonNullable<Simulation["unrest"]>
  | Exclude<SleepObstacle, "busy" | "held">;

/** An entry that the game tested against the past. */
export interface Rewind {
  readonly entry: Sent;
  /** What its sender said that it was looking at. */
  readonly seenTick: number;
  /** What `seenBy` gave the game. */
  readonly rewoundTick: number;
  /** What kept the server from going back as far as the sender claimed. */
  readonly limit?: "link" | "maxRewindMs";
}

/** What a room holds between two ticks, beside its state. */
export interface RoomHoldings {
  readonly timers: readonly TimerRow[];
  /** The ids of the requests that no tick has had the reply to. */
  readonly requests: readonly string[];
  /** The players that the game has. */
  readonly players: readonly string[];
  /** By player. It may have some who are on their way in or out. */
  readonly profiles: ReadonlyMap<string, string | undefined>;
}

export interface TickReport extends RoomHoldings {
  readonly frame: Frame;
  readonly effects: readonly Effect[];
  readonly wakefulness: Wakefulness;
  readonly rewinds: readonly Rewind[];
}

/** Tells the devtools what each of a room's ticks did beside changing its state, in plain data. */
export class RoomTap {
  onTick: ((report: TickReport) => void) | undefined;
  readonly #room: HostedRoom;
  readonly #policy: GamePolicy;
  /** The log has only as much of a claim as was believed. */
  readonly #claims = new WeakMap<Entry, Sighting & { readonly tick: number }>();
  #calls: Parameters<RewindListener>[] = [];

  constructor(room: HostedRoom, policy: GamePolicy) {
    const { host } = room;
    this.#room = room;
    this.#policy = policy;
    host.roster.inbox.onStamp = (entry, sighting, tick) => {
      if (sighting) this.#claims.set(entry, { ...sighting, tick });
    };
    // A leaver's slot is free by the end of its tick, so the sender is found as the call is made.
    const note: RewindListener = (sender, ...rest) => {
      const slotted = host.roster.inbox.present.find(({ slot }) => slot !== undefined && slot === sender);
      this.#calls.push([slotted?.id ?? sender, ...rest]);
    };
    host.tap = {
      // New code, or a tick that was cut off, brings a new simulation.
      stepping: () => host.simulation.watchRewinds?.(note),
      ticked: (result, obstacle) =>
        this.onTick?.({
          ...this.holdings,
          frame: result.frame,
          effects: effectsIn(result.emitted),
          wakefulness: this.#wakefulnessAfter(result, obstacle),
          rewinds: this.#takeRewinds(result.frame),
        }),
    };
  }

  get roomId(): string {
    return this.#room.id;
  }

  get settings(): GameSettings {
    return this.#room.host.settings;
  }

  /** The name that the config gives its profiles. */
  get profile(): string | undefined {
    return this.#policy.profile;
  }

  /** The last tick run or slept through. */
  get tick(): number {
    this.#room.catchUp();
    return this.#room.host.tick;
  }

  /** The wall clock. */
  get nowMs(): number {
    return this.#room.date();
  }

  get isStopped(): boolean {
    return this.#room.host.phase === "stopped";
  }

  /** Whether the room has ended or left memory. */
  get isClosed(): boolean {
    const { phase } = this.#room.host;
    return phase === "ended" || phase === "closed";
  }

  get holdings(): RoomHoldings {
    const { inbox, requests } = this.#room.host.roster;
    return {
      timers: inbox.timers.rows ?? [],
      requests: requests.all.map(({ id }) => id),
      players: [...inbox.presentIds(), ...inbox.keptLeaves.keys()],
      profiles: this.profile === undefined ? new Map() : this.#room.outside.profiles.held,
    };
  }

  /** Of several reasons, the one that lasts longest. */
  #wakefulnessAfter({ frame, emitted }: TickResult, obstacle: SleepObstacle | undefined): Wakefulness {
    const { phase, isPlaying, settings, simulation } = this.#room.host;
    if (phase === "ended" || phase === "stopped") return phase;
    if (!isPlaying) return "empty";
    if (obstacle === undefined) return "asleep";
    if (obstacle === "held") return "paused";
    if (obstacle !== "busy") return obstacle;
    if (settings.kind === "world") return "world";
    if (simulation.unrest === "view") return "view";
    if (frame.entries.some(({ kind }) => kind !== "input")) return "entry";
    return simulation.unrest ?? (emitted.length > 0 ? "emitted" : "state");
  }

  #takeRewinds({ tick, entries }: Frame): Rewind[] {
    const { settings } = this;
    // A tick may run more than once, and may ask for one entry several times.
    const asked = new Set(this.#calls.flatMap((call) => this.#entryOf(entries, ...call) ?? []));
    this.#calls = [];
    return [...asked].flatMap((entry): Rewind | [] => {
      const claim = this.#claims.get(entry);
      if (!claim) return [];
      const isClamped = claim.tick - claim.seenTick > claim.mostTicks;
      const limit = claim.mostTicks < roundSeenTick(rewindTicks(settings)) ? "link" : "maxRewindMs";
      return {
        entry,
        // The screen behind a held input moves on with the ticks.
        seenTick: claim.seenTick + (entry.kind === "input" ? tick - claim.tick : 0),
        rewoundTick: rewoundTick(tick, entry.behind ?? 0, settings),
        limit: isClamped ? limit : undefined,
      };
    });
  }

  /** Game code has only a copy of an entry, which it may have changed. */
  #entryOf(
    entries: readonly Entry[],
    ...[sender, behind, data]: Parameters<RewindListener>
  ): Sent | undefined {
    const alike = entries.filter(
      (entry): entry is Sent => entry.id === sender && "behind" in entry && entry.behind === behind,
    );
    if (alike.length < 2) return alike[0];
    const payloadsOf = (entry: Sent): unknown[] =>
      this.settings.kind === "world" ? Object.values(entry.data as object) : [entry.data];
    const isSame = (payload: unknown): boolean => !describeDifference(payload, data, "data");
    return alike.find((entry) => payloadsOf(entry).some(isSame)) ?? alike[0];
  }
}
