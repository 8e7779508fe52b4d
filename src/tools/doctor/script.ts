import { KeyedRandom } from "../../core/math/keyed-random.ts";
import { roundSeenTick } from "../../core/protocol/seen-tick.ts";
import {
  type Emitted,
  type Entry,
  type Facts,
  type Frame,
  nowOf,
  SERVER_ID,
} from "../../core/simulation/frame.ts";
import type { GameSettings } from "../../core/simulation/game.ts";
import { Timers } from "../../host/timers.ts";
import { type MessageSource, pick } from "./messages.ts";

const LEAVE_CHANCE = 1 / 150;
const RETURN_CHANCE = 1 / 20;
const READY_CHANCE = 1 / 30;
/** Of jumping to the next timer, however far off it is. */
const JUMP_CHANCE = 1 / 200;
const START_DATE_MS = Date.UTC(2030, 0, 1);
const MESSAGES_A_TICK = 2;
/** A message that makes a tick throw takes the tick's others with it, so the first ticks are kept for starting. */
const CALM_TICKS = 3;

/** Who plays a script. */
export interface Cast {
  /** How many players to bring in. With 0, only those whom `follow` has seen play, and none come or go. */
  players(): number;
  readonly messages: MessageSource;
  /** Whether players send the lifecycle shell's `{ type: "ready" }`. */
  readonly getsReady: boolean;
}

/** Made-up players who join, leave and send things. The same cast always plays the same script. */
export class Script {
  /** Of the last tick proposed. */
  facts: Facts;
  readonly #cast: Cast;
  readonly #tickRate: number;
  /** Set if the game has a history, so that its entries are stamped. */
  readonly #rewindTicks: number | undefined;
  readonly #timers = new Timers();
  readonly #draws = new KeyedRandom(new Uint8Array(16));
  readonly #present = new Set<string>();
  #players = 0;
  #held = new Map<string, Entry>();

  constructor(cast: Cast, { tickRate, maxRewindMs }: GameSettings) {
    this.#cast = cast;
    this.#tickRate = tickRate;
    this.#rewindTicks = maxRewindMs && (maxRewindMs * tickRate) / 1000;
    this.facts = { clock: [0, START_DATE_MS, tickRate] };
  }

  /** The entries for a tick, in the order of a frame. */
  propose(tick: number): Entry[] {
    this.#draws.seek(tick);
    const random = (): number => this.#draws.next();
    const { messages, getsReady } = this.#cast;
    // Asked twice, as a room without `init` has no state to size it by until it has run a tick.
    if (tick < 2) this.#players = this.#cast.players();
    const players = this.#players;
    const everyone = Array.from({ length: players }, (_, at) => `player-${at + 1}`);
    const joining = everyone.filter(
      (id) => !this.#present.has(id) && (tick < CALM_TICKS || random() < RETURN_CHANCE),
    );
    const present = [...this.#present];
    const leaving =
      players > 0 && present.length > 1 && random() < LEAVE_CHANCE ? [pick(present, random)] : [];
    const senders = present.filter((id) => !leaving.includes(id));

    const events: Entry[] = senders
      .filter(() => getsReady && (tick === CALM_TICKS - 1 || random() < READY_CHANCE))
      .map((id) => ({ kind: "event", id, data: { type: "ready" } }));
    const held = new Map([...this.#held].filter(([id]) => senders.includes(id)));
    for (let sent = 0; sent < MESSAGES_A_TICK && tick >= CALM_TICKS && senders.length > 0; sent++) {
      const id = pick(senders, random);
      const message = random() < 0.5 ? messages(random) : undefined;
      if (!message) continue;
      const stamp = this.#rewindTicks ? { behind: roundSeenTick(random() * this.#rewindTicks) } : undefined;
      if (message.lane === "event") events.push({ kind: "event", id, data: message.data, ...stamp });
      else held.set(id, { kind: "input", id, data: message.data, ...stamp });
    }
    const { nextAtMs } = this.#timers;
    if (nextAtMs < Infinity && nextAtMs > nowOf({ tick, facts: this.facts }) && random() < JUMP_CHANCE)
      this.facts = { clock: [tick, Math.ceil(nextAtMs), this.#tickRate] };
    const timers = this.#timers.due(nowOf({ tick, facts: this.facts }));
    // One that throws has fired all the same.
    this.#timers.follow({ tick, entries: timers, skipped: false }, []);
    return [
      ...timers,
      ...joining.map((id): Entry => ({ kind: "join", id })),
      ...leaving.map((id): Entry => ({ kind: "leave", id, reason: random() < 0.5 ? "left" : "timeout" })),
      ...events,
      ...[...held.keys()].sort().map((id) => held.get(id) as Entry),
    ];
  }

  /** Takes note of the entries that a tick really ran with. */
  follow(frame: Frame, emitted: readonly Emitted[]): void {
    const { entries, facts } = frame;
    // Made-up play goes on from the time of the live room's.
    if (facts?.clock && facts !== this.facts) this.facts = { clock: facts.clock };
    this.#timers.follow(frame, emitted);
    for (const { id } of entries) if (id !== SERVER_ID) this.#present.add(id);
    for (const { id, kind } of entries) if (kind === "leave") this.#present.delete(id);
    this.#held = new Map(entries.flatMap((entry) => (entry.kind === "input" ? [[entry.id, entry]] : [])));
  }
}

/** Joins and leaves only. */
export function withoutMessages(entries: readonly Entry[]): Entry[] {
  return entries.filter(({ kind }) => kind === "join" || kind === "leave");
}
