import { KeyedRandom } from "../../core/math/keyed-random.ts";
import { type Entry, SERVER_ID } from "../../core/simulation/frame.ts";
import { type MessageSource, pick } from "./messages.ts";

const LEAVE_CHANCE = 1 / 150;
const RETURN_CHANCE = 1 / 20;
const READY_CHANCE = 1 / 30;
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
  readonly #cast: Cast;
  readonly #draws = new KeyedRandom(new Uint8Array(16));
  readonly #present = new Set<string>();
  #players = 0;
  #held = new Map<string, unknown>();

  constructor(cast: Cast) {
    this.#cast = cast;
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
      if (message?.lane === "event") events.push({ kind: "event", id, data: message.data });
      else if (message) held.set(id, message.data);
    }
    return [
      ...joining.map((id): Entry => ({ kind: "join", id })),
      ...leaving.map((id): Entry => ({ kind: "leave", id, reason: random() < 0.5 ? "left" : "timeout" })),
      ...events,
      ...[...held.keys()].sort().map((id): Entry => ({ kind: "input", id, data: held.get(id) })),
    ];
  }

  /** Takes note of the entries that a tick really ran with. */
  follow(entries: readonly Entry[]): void {
    for (const { id } of entries) if (id !== SERVER_ID) this.#present.add(id);
    for (const { id, kind } of entries) if (kind === "leave") this.#present.delete(id);
    this.#held = new Map(
      entries.flatMap((entry) => (entry.kind === "input" ? [[entry.id, entry.data]] : [])),
    );
  }
}

/** Joins and leaves only. */
export function withoutMessages(entries: readonly Entry[]): Entry[] {
  return entries.filter(({ kind }) => kind === "join" || kind === "leave");
}
