import { Device } from "../../../adapters/simulated/device.ts";
import { type NetworkConditions, Route } from "../../../adapters/simulated/route.ts";
import { GameClient } from "../../../client/game-client.ts";
import { followRoom } from "../../../client/timeline/follow-room.ts";
import { followWorld } from "../../../client/timeline/follow-world.ts";
import { runGameAhead } from "../../../client/timeline/run-ahead.ts";
import { resolveLimits } from "../../../core/protocol/limits.ts";
import type { Search } from "../../../core/protocol/search.ts";
import { Draws } from "../draws.ts";
import type { Cluster } from "./cluster.ts";
import { NOTHING, TICK_RATE } from "./rules.ts";
import type { BotTrace } from "./trace.ts";

const VALUES_PER_BOT = 1000;
const HOLD_MS = 1000 / TICK_RATE + 5;

/** Who a bot is, and what it asks for. */
export interface BotOptions {
  readonly account: number;
  readonly game: string;
  readonly room: string;
  readonly find?: Search;
  readonly create?: boolean;
  readonly network: NetworkConditions;
}

/** A real client on a simulated device. It does what a scenario says, and writes down what it sees. */
export class Bot {
  readonly options: BotOptions;
  readonly trace: BotTrace;
  readonly client: GameClient<unknown, unknown>;
  readonly #cluster: Cluster;
  readonly #route: Route;
  #values = 0;
  #mayPressAtMs = 0;

  constructor(cluster: Cluster, options: BotOptions) {
    const { clock, trace, seed } = cluster;
    const { account, game, room, find, create, network } = options;
    const number = trace.bots.length + 1;
    const { next: random } = new Draws(seed, `bot ${number}`);
    this.options = options;
    this.#cluster = cluster;
    const address = `198.51.100.${account}`;
    this.#route = new Route(
      clock,
      network,
      random,
      (link, url) => cluster.accept(link, url, address),
      resolveLimits(),
    );
    this.trace = {
      number,
      account,
      game,
      find: find?.kind,
      bornAtMs: clock.now(),
      notes: [],
      presses: [],
      heard: [],
      updatesAtMs: [],
      secretsSeen: new Set(),
      packets: this.#route.received,
      rejections: 0,
      desyncs: 0,
    };
    trace.bots.push(this.trace);
    const device = new Device({
      clock,
      route: this.#route,
      clockRate: 1,
      random,
      load: (setup) => {
        this.trace.ownCode = setup.code;
        const loaded = cluster.codes.get(setup.code ?? "");
        if (loaded) return runGameAhead(loaded.game, setup);
        return setup.settings.kind === "room" ? followRoom : followWorld;
      },
      report: (thrown) => void trace.surprises.push(`A listener threw: ${(thrown as Error).stack}`),
    });
    const secret = `the secret of account ${account}`;
    const identity = {
      game,
      room,
      find,
      create,
      secret,
      token: `${account}`,
      instance: `${number}`,
      eventsThrough: -1,
    };
    this.client = new GameClient(device, identity);
    this.#listen();
  }

  get isOpen(): boolean {
    return this.client.status !== "closed" && this.client.status !== "outdated";
  }

  /** Returns the note. Before its first welcome it sends none, as `connect` would not have resolved. */
  note(action = NOTHING): number | undefined {
    if (!this.isOpen || this.client.status === "connecting") return undefined;
    const value = this.#nextValue();
    this.trace.notes.push({ value, action, atMs: this.#cluster.clock.now() });
    this.#cluster.game.sendNote(this.client, value, action);
    return value;
  }

  /** Holds a button for just over a tick. */
  press(): void {
    const { clock, game } = this.#cluster;
    if (this.client.status !== "connected" || clock.now() < this.#mayPressAtMs) return;
    const value = this.#nextValue();
    this.trace.presses.push({ value, atMs: clock.now() });
    this.#mayPressAtMs = clock.now() + 2 * HOLD_MS;
    game.press(this.client, value);
    clock.setTimer(HOLD_MS, () => game.press(this.client, 0));
  }

  /** Takes its link away for a while: noticed at both ends, or at neither. */
  cut(how: "drop" | "stall", forMs: number): void {
    this.#route[how]();
    this.#cluster.inject("link", forMs, { bot: this.trace.number }, () => {
      if (!this.trace.left?.isSilent) this.#route.restore();
    });
  }

  /** With `isSilent` it goes without a word, as a tab that crashes does. */
  leave(isSilent = false): void {
    if (!this.isOpen) return;
    this.trace.left = { atMs: this.#cluster.clock.now(), isSilent };
    if (isSilent) this.#route.drop();
    void this.client.leave();
  }

  #nextValue(): number {
    return this.trace.number * VALUES_PER_BOT + ++this.#values;
  }

  #listen(): void {
    const { client, trace } = this;
    const { clock, game } = this.#cluster;
    client.on("state", () => {
      const { tick, state } = client.confirmed;
      if (tick === trace.last?.tick || state === undefined) return;
      trace.key = client.room;
      trace.firstTick ??= tick;
      trace.last = { tick, count: game.countOf(state) };
      trace.updatesAtMs.push(clock.now());
      for (const secret of game.secretsIn(state)) trace.secretsSeen.add(secret);
    });
    client.on(
      "event",
      ({ data }: { data: { note?: number; secret?: string } }, { tick }: { tick: number }) => {
        if (data.note === undefined) trace.secretsSeen.add(Number(data.secret));
        else trace.heard.push({ note: data.note, tick, atMs: clock.now() });
      },
    );
    client.on("rejected", () => trace.rejections++);
    client.on("desync", () => trace.desyncs++);
    client.on("status", () => {
      if (!this.isOpen && client.error) trace.error = { atMs: clock.now(), code: client.error.code };
    });
  }
}
