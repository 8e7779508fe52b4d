import type { Client, Match, NetworkConditions } from "../../testing/index.ts";
import type { SampleGame } from "./games.ts";
import { type LogEntry, TICK_RATE } from "./rules.ts";
import type { BotTrace } from "./trace.ts";

const NOTES_PER_BOT = 100_000;
/** Time for both ends to learn that a link works again. */
const RECOVERY_TICKS = 2 * TICK_RATE;

/** One client in a run: it does what a scenario says, and writes down what it sees. */
export class Bot {
  readonly trace: BotTrace;
  readonly client: Client;
  wantedDx: number | undefined;
  readonly #match: Match;
  readonly #game: SampleGame;
  #isCutOff = false;
  #restoredAtTick = Number.NEGATIVE_INFINITY;
  #packetsBeforeStall: number | undefined;

  constructor(match: Match, game: SampleGame, client: Client, number: number) {
    this.#match = match;
    this.#game = game;
    this.client = client;
    this.trace = {
      number,
      id: client.id,
      observations: [],
      events: [],
      rests: [],
      notesSent: [],
      badNotesSent: [],
      rejected: [],
      stalledPackets: [],
      desyncs: 0,
      wasAbandoned: false,
      hasLeft: false,
    };
    client.on("state", () => this.#observe());
    client.on("rejected", (event) => this.trace.rejected.push(game.noteIn(event)));
    for (const phase of ["predicted", "confirmed", "cancelled"] as const) {
      client.on<{ data: LogEntry }>("event", ({ data }) => this.trace.events.push({ phase, record: data }), {
        phase,
      });
    }
  }

  get isOpen(): boolean {
    return this.client.status !== "closed";
  }

  /** Whether its link is known to work, at both ends. */
  get isHealthy(): boolean {
    const { status, confirmed } = this.client;
    return (
      !this.#isCutOff && status === "connected" && confirmed.tick > this.#restoredAtTick + RECOVERY_TICKS
    );
  }

  /** Called between ticks. */
  rest(): void {
    const { trace, client } = this;
    this.#observe();
    trace.rests.push(trace.events.length);
    trace.desyncs = client.stats.desyncs;
    trace.errorCode = client.error?.code;
  }

  walk(dx: number): void {
    this.wantedDx = dx;
    this.#game.walk(this.client, dx);
  }

  note(): void {
    const note = this.trace.number * NOTES_PER_BOT + this.trace.notesSent.length + 1;
    this.trace.notesSent.push(note);
    this.#game.note(this.client, note);
  }

  badNote(note: number): void {
    this.trace.badNotesSent.push(note);
    this.#game.note(this.client, note);
  }

  drop(): void {
    this.#endStall();
    this.#isCutOff = true;
    this.#match.drop(this.client);
  }

  stall(): void {
    this.#isCutOff = true;
    this.#packetsBeforeStall ??= this.#match.received(this.client).length;
    this.#match.stall(this.client);
  }

  restore(network?: NetworkConditions): void {
    this.#endStall();
    if (this.#isCutOff) this.#restoredAtTick = this.#match.tick;
    this.#isCutOff = false;
    this.#match.restore(this.client, network);
  }

  leave(): void {
    this.trace.wasAbandoned = !this.isHealthy;
    this.trace.hasLeft = true;
    this.client.leave();
  }

  /** Goes away without a word, as a tab that is reloaded does. */
  vanish(): void {
    this.drop();
    this.trace.wasAbandoned = true;
    this.client.leave();
  }

  #observe(): void {
    const { tick, confirmed } = this.client;
    const seen = this.#game.hashFor && confirmed.state;
    this.trace.observations.push({ tick, confirmedTick: confirmed.tick, hash: confirmed.hash, seen });
  }

  #endStall(): void {
    if (this.#packetsBeforeStall === undefined) return;
    this.trace.stalledPackets.push(this.#match.received(this.client).length - this.#packetsBeforeStall);
    this.#packetsBeforeStall = undefined;
  }
}
