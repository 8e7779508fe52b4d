import { createHash } from "node:crypto";
import type { Mode } from "../../client/client.ts";
import { TickworkError } from "../../core/errors.ts";
import type { JoinOptions, LoadedGame, Match, MatchOptions } from "../testing/index.ts";
import { VirtualMatch } from "../testing/virtual-match.ts";
import { TICK_RATE } from "./diary.ts";
import { Page } from "./page.ts";
import type { Subject } from "./subjects.ts";
import type { Trace } from "./trace.ts";
import { WorkMeter } from "./work-meter.ts";

/** A match under observation. It knows nothing of what a scenario intends, or of what is right. */
export class Stage {
  readonly match: Match;
  readonly #subject: Subject;
  readonly #trace: Trace;
  readonly #pages: Page[] = [];
  readonly #seatings: { readonly tick: number; readonly id: string; readonly slot: number | undefined }[] =
    [];
  readonly #versions: readonly LoadedGame[];
  #version = 0;

  constructor(subject: Subject, mode: Mode, seed: number, graceMs: number, blameStepsPerTurn: number) {
    const meter = new WorkMeter(blameStepsPerTurn, () => this.match.tick);
    this.#versions = subject.versions.map((version) => meter.watch(version));
    this.#subject = subject;
    this.#trace = {
      mode,
      graceMs,
      hashes: [],
      diary: [],
      faults: [],
      departures: [],
      work: meter.work,
      healthyTicks: new Map(),
      pages: [],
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

  get openPages(): Page[] {
    return this.#pages.filter((page) => page.isOpen);
  }

  /** Adds a page, unless the room is full or the player is barred for its overruns. */
  async join(options: JoinOptions): Promise<void> {
    try {
      const page = new Page(this.match, this.#subject, await this.match.join(options), this.#pages.length);
      this.#pages.push(page);
      this.#trace.pages.push(page.trace);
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
    const { hashes, diary, healthyTicks } = this.#trace;
    await match.run(ticks);
    while (hashes.length <= match.tick) hashes.push(match.hashAt(hashes.length));
    for (const record of this.#subject.readDiary(match.state, diary.length)) {
      const seating = this.#seatings.findLast(({ tick, slot }) => slot === record.who && tick <= record.tick);
      diary.push({ ...record, id: seating?.id ?? String(record.who) });
    }
    for (const page of this.#pages) {
      if (page.isOpen || page.client.error) page.rest();
      if (!page.isHealthy) continue;
      if (!healthyTicks.has(page.trace.id)) healthyTicks.set(page.trace.id, []);
      healthyTicks.get(page.trace.id)?.push(match.tick);
    }
  }

  /** As `run`, and makes up once for the time that the room stood still for blame. */
  async advance(ticks: number): Promise<void> {
    const untilTick = this.match.tick + ticks;
    await this.run(ticks);
    await this.run(Math.max(0, untilTick - this.match.tick));
  }

  /** Notes where every page stands, lets the server reach the ticks that they show, and closes the match. */
  async finish(): Promise<Trace> {
    const { match } = this;
    const subject = this.#subject;
    const standings = this.openPages.map(({ client, trace, wantedDx }) => ({
      client,
      trace,
      tick: client.tick,
      ending: {
        status: client.status,
        lagTicks: match.tick - client.confirmed.tick,
        wantedDx,
        shown: subject.walkerOf(client.state, client),
      },
    }));
    await this.run(TICK_RATE);
    for (const { client, trace, tick, ending } of standings) {
      trace.ending = {
        ...ending,
        actual: subject.walkerOf(match.stateAt(Math.min(tick, match.tick)), client),
      };
    }
    const digest = createHash("sha256");
    for (const { client } of this.#pages) digest.update(Buffer.concat(match.received(client)));
    this.#trace.digest = digest.digest("hex");
    this.#trace.faults.push(...match.faults);
    match.close();
    return this.#trace;
  }
}
