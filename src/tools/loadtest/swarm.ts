import { createHistogram, performance, type RecordableHistogram } from "node:perf_hooks";
import { setTimeout as sleep } from "node:timers/promises";
import type { Client } from "../../client/client.ts";
import { type ConnectOptions, createClient } from "../../client/connect.ts";
import type { GameClient } from "../../client/game-client.ts";
import { messageOf, TickworkError } from "../../core/errors.ts";
import type { Problem, Progress, Report, Spread } from "./report.ts";

const PROGRESS_MS = 1000;
/** How long after the last bot has dialled the clock starts, whether or not all are in. */
const JOIN_PATIENCE_MS = 15_000;
const POLL_MS = 20;

/** Plays one client. It may return what stops it. */
// biome-ignore lint/suspicious/noConfusingVoidType: a bot that only listens returns nothing
export type Bot = (client: Client, index: number) => (() => void) | void;

export interface SwarmOptions {
  readonly url: string;
  readonly clients: number;
  readonly joinsPerSecond: number;
  /** How long to measure, once all have joined. */
  readonly seconds: number;
  optionsOf(index: number): ConnectOptions;
  readonly bot: Bot;
  onProgress(progress: Progress): void;
  /** Ends the run early, with a report of what was measured. */
  readonly signal: AbortSignal;
}

type Totals = Record<"atMs" | "ticks" | "bytesIn" | "bytesOut" | "desyncs", number>;

/** Real clients that join a server at a steady rate, play for a time and leave. */
export class Swarm {
  readonly #options: SwarmOptions;
  readonly #clients: Client[] = [];
  readonly #stops: (() => void)[] = [];
  readonly #problems = new Map<string, Problem>();
  readonly #joinUs = createHistogram();
  readonly #gapUs = createHistogram();
  readonly #rttUs = createHistogram();
  /** When each client's last update came. */
  readonly #updatedAtMs = new Map<Client, number>();
  #reconnects = 0;
  #ticks = 0;

  constructor(options: SwarmOptions) {
    this.#options = options;
  }

  async run(): Promise<Report> {
    const { seconds, signal } = this.#options;
    const startedAtMs = performance.now();
    const timer = setInterval(() => this.#tell(startedAtMs), PROGRESS_MS);
    try {
      await this.#ramp(startedAtMs);
      const before = this.#totals();
      const busyBefore = performance.eventLoopUtilization();
      this.#gapUs.reset();
      this.#rttUs.reset();
      if (this.#count("closed") < this.#clients.length)
        await sleep(seconds * 1000, undefined, { signal }).catch(() => {});
      return this.#report(before, performance.eventLoopUtilization(busyBefore).utilization);
    } finally {
      clearInterval(timer);
      for (const stop of this.#stops) stop();
      for (const client of this.#clients) client.leave();
    }
  }

  async #ramp(startedAtMs: number): Promise<void> {
    const { clients, joinsPerSecond, signal } = this.#options;
    const deadlineMs = startedAtMs + (clients / joinsPerSecond) * 1000 + JOIN_PATIENCE_MS;
    do {
      // Nobody has got in and somebody has given up: more of the same would tell nothing new.
      if (this.#joinUs.count === 0 && this.#count("closed") > 0 && this.#count("connecting") === 0) return;
      const due = Math.min(clients, ((performance.now() - startedAtMs) / 1000) * joinsPerSecond);
      while (this.#clients.length < due) this.#add(this.#clients.length);
      await sleep(POLL_MS);
    } while (
      (this.#clients.length < clients || this.#count("connecting") > 0) &&
      performance.now() < deadlineMs &&
      !signal.aborted
    );
  }

  #add(index: number): void {
    const dialledAtMs = performance.now();
    const client = createClient(this.#options.url, this.#options.optionsOf(index));
    this.#clients.push(client);
    client.on("status", (status, error) => {
      if (error) this.#note(error.code, error.message);
      if (status === "reconnecting") this.#reconnects++;
      if (status === "closed" || status === "outdated") this.#updatedAtMs.delete(client);
      if (status !== "connected" || this.#updatedAtMs.has(client)) return;
      record(this.#joinUs, performance.now() - dialledAtMs);
      this.#watch(client as GameClient<unknown, unknown>);
      try {
        const stop = this.#options.bot(client, index);
        if (typeof stop === "function") this.#stops.push(stop);
      } catch (thrown) {
        this.#note(thrown instanceof TickworkError ? thrown.code : "bot-failed", messageOf(thrown));
      }
    });
  }

  /** By the server's ticks, as a client that predicts has new state whether or not the server keeps up. */
  #watch(client: GameClient<unknown, unknown>): void {
    let tick = client.eventsThrough;
    this.#updatedAtMs.set(client, performance.now());
    client.on("state", () => {
      if (client.eventsThrough <= tick) return;
      const nowMs = performance.now();
      record(this.#gapUs, nowMs - (this.#updatedAtMs.get(client) ?? nowMs));
      this.#updatedAtMs.set(client, nowMs);
      this.#ticks += client.eventsThrough - tick;
      tick = client.eventsThrough;
    });
  }

  #note(code: string, message: string): void {
    this.#problems.set(code, { code, message, count: (this.#problems.get(code)?.count ?? 0) + 1 });
  }

  #count(status: Client["status"]): number {
    return this.#clients.filter((client) => client.status === status).length;
  }

  #totals(): Totals {
    const stats = this.#clients.map((client) => client.stats);
    const sum = (name: "bytesIn" | "bytesOut" | "desyncs"): number =>
      stats.reduce((total, each) => total + each[name], 0);
    const [bytesIn, bytesOut, desyncs] = [sum("bytesIn"), sum("bytesOut"), sum("desyncs")];
    return { atMs: performance.now(), ticks: this.#ticks, bytesIn, bytesOut, desyncs };
  }

  #sampleRoundTrips(): void {
    for (const client of this.#updatedAtMs.keys()) record(this.#rttUs, client.stats.rttMs);
  }

  #tell(startedAtMs: number): void {
    this.#sampleRoundTrips();
    this.#options.onProgress({
      seconds: (performance.now() - startedAtMs) / 1000,
      clients: this.#options.clients,
      connected: this.#count("connected"),
      failed: this.#count("closed"),
      gapMs: spreadOf(this.#gapUs),
    });
  }

  #report(before: Totals, busy: number): Report {
    const after = this.#totals();
    this.#sampleRoundTrips();
    // A server that has hung sends nothing, and that silence is a gap too.
    for (const atMs of this.#updatedAtMs.values()) record(this.#gapUs, after.atMs - atMs);
    const connected = this.#clients.filter(({ status }) => status === "connected");
    for (const { status } of this.#clients)
      if (status === "connecting" || status === "reconnecting")
        this.#note(status, "Still so when the run ended.");
    const seconds = (after.atMs - before.atMs) / 1000;
    const rateOf = (name: keyof Totals): number =>
      this.#joinUs.count > 0 ? (after[name] - before[name]) / this.#joinUs.count / seconds : 0;
    return {
      seconds,
      clients: this.#options.clients,
      connected: connected.length,
      rooms: new Set(connected.map(({ room }) => room)).size,
      onDatagrams: connected.filter(({ stats }) => stats.transport === "webtransport").length,
      joinMs: spreadOf(this.#joinUs),
      gapMs: spreadOf(this.#gapUs),
      rttMs: spreadOf(this.#rttUs),
      tickRate: connected.at(0)?.tickRate ?? 0,
      ticksPerSecond: rateOf("ticks"),
      bytesInPerSecond: rateOf("bytesIn"),
      bytesOutPerSecond: rateOf("bytesOut"),
      reconnects: this.#reconnects,
      desyncs: after.desyncs,
      problems: [...this.#problems.values()],
      busy,
    };
  }
}

function record(histogram: RecordableHistogram, ms: number): void {
  histogram.record(Math.max(1, Math.round(ms * 1000)));
}

function spreadOf(histogram: RecordableHistogram): Spread {
  const [median, p99, max] = [50, 99, 100].map((share) => histogram.percentile(share) / 1000);
  return { median, p99, max };
}
