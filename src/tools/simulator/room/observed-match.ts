import { createHash } from "node:crypto";
import type { Mode } from "../../../client/client.ts";
import { TickworkError } from "../../../core/errors.ts";
import type { JoinOptions, LoadedGame, Match, MatchOptions } from "../../testing/index.ts";
import { VirtualMatch } from "../../testing/virtual-match.ts";
import { Bot } from "./bot.ts";
import type { SampleGame } from "./games.ts";
import { TICK_RATE } from "./rules.ts";
import type { Trace } from "./trace.ts";
import { WorkMeter } from "./work-meter.ts";

/** A match under observation. It knows nothing of what a scenario intends, or of what is right. */
export class ObservedMatch {
  readonly match: Match;
  readonly #game: SampleGame;
  readonly #trace: Trace;
  readonly #bots: Bot[] = [];
  readonly #seatings: { readonly tick: number; readonly id: string; readonly slot: number | undefined }[] =
    [];
  readonly #versions: readonly LoadedGame[];
  /** In a game with `interest`: the state after each tick. */
  readonly #states: unknown[] = [];
  #version = 0;

  constructor(game: SampleGame, mode: Mode, seed: number, graceMs: number, blameStepsPerTurn: number) {
    const meter = new WorkMeter(blameStepsPerTurn, () => this.match.tick);
    this.#versions = game.versions.map((version) => meter.watch(version));
    this.#game = game;
    this.#trace = {
      mode,
      graceMs,
      hashes: [],
      log: [],
      faults: [],
      departures: [],
      work: meter.work,
      healthyTicks: new Map(),
      bots: [],
      digest: "",
    };
    const options: MatchOptions = {
      seed,
      // A seed's verdict must not depend on how busy the machine is.
      stuckMs: Infinity,
      graceMs,
      sync: mode === "rollback" ? "rollback" : "state",
      predict: mode === "predict",
      hooks: {
        onPlayerJoin: ({ tick }, { id, slot }) => void this.#seatings.push({ tick, id, slot }),
        onPlayerLeave: ({ tick }, { id }) => void this.#trace.departures.push({ tick, id }),
      },
    };
    this.match = new VirtualMatch(this.#versions[0], options, meter);
  }

  get isFirstVersion(): boolean {
    return this.#version % this.#versions.length === 0;
  }

  get openBots(): Bot[] {
    return this.#bots.filter((bot) => bot.isOpen);
  }

  /** Adds a bot, unless the room is full or the player is barred for its overruns. */
  async join(options: JoinOptions): Promise<void> {
    try {
      const bot = new Bot(this.match, this.#game, await this.match.join(options), this.#bots.length);
      this.#bots.push(bot);
      this.#trace.bots.push(bot.trace);
    } catch (thrown) {
      if (!(thrown instanceof TickworkError && ["room-full", "banned", "faulty-input"].includes(thrown.code)))
        throw thrown;
    }
    await this.run(1);
  }

  /** Swaps the game's code for its other version. */
  reload(): void {
    const next = (this.#version + 1) % this.#versions.length;
    try {
      this.match.reload(this.#versions[next]);
      this.#version++;
    } catch (thrown) {
      // The first version cannot take every leave, and the trial may see that.
      if (next > 0 || !(thrown instanceof TickworkError && /fails on a leave/.test(thrown.message)))
        throw thrown;
    }
  }

  async run(ticks: number): Promise<void> {
    const { match } = this;
    const { hashes, log, healthyTicks } = this.#trace;
    await match.run(ticks);
    while (hashes.length <= match.tick) {
      if (this.#game.hashFor) this.#states.push(match.stateAt(hashes.length));
      hashes.push(match.hashAt(hashes.length));
    }
    for (const record of this.#game.readLog(match.state, log.length)) {
      const seating = this.#seatings.findLast(({ tick, slot }) => slot === record.who && tick <= record.tick);
      log.push({ ...record, id: seating?.id ?? String(record.who) });
    }
    for (const bot of this.#bots) {
      if (bot.isOpen || bot.client.error) bot.rest();
      if (!bot.isHealthy) continue;
      if (!healthyTicks.has(bot.trace.id)) healthyTicks.set(bot.trace.id, []);
      healthyTicks.get(bot.trace.id)?.push(match.tick);
    }
  }

  /** As `run`, and makes up once for the time that the room stood still for blame. */
  async advance(ticks: number): Promise<void> {
    const untilTick = this.match.tick + ticks;
    await this.run(ticks);
    await this.run(Math.max(0, untilTick - this.match.tick));
  }

  /** Notes where every bot stands, lets the server reach the ticks that they show, and closes the match. */
  async finish(): Promise<Trace> {
    const { match } = this;
    const game = this.#game;
    const standings = this.openBots.map(({ client, trace, wantedDx }) => ({
      client,
      trace,
      tick: client.tick,
      ending: {
        status: client.status,
        // Ticks that change nothing are not sent.
        lagTicks:
          client.confirmed.hash ===
          (game.hashFor?.(match.state, client.id, client.confirmed.state) ?? match.hashAt(match.tick))
            ? 0
            : match.tick - client.confirmed.tick,
        wantedDx,
        shown: game.walkerOf(client.state, client),
      },
    }));
    await this.run(TICK_RATE);
    for (const { client, trace, tick, ending } of standings) {
      trace.ending = {
        ...ending,
        actual: game.walkerOf(match.stateAt(Math.min(tick, match.tick)), client),
      };
    }
    for (const { id, observations } of this.#trace.bots) {
      for (const each of observations)
        each.expectedHash = game.hashFor?.(this.#states[each.confirmedTick], id, each.seen);
    }
    const digest = createHash("sha256");
    for (const { client } of this.#bots) digest.update(Buffer.concat(match.received(client)));
    this.#trace.digest = digest.digest("hex");
    this.#trace.faults.push(...match.faults);
    match.close();
    return this.#trace;
  }
}
