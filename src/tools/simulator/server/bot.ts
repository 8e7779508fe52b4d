import { Device } from "../../../adapters/simulated/device.ts";
import { type NetworkConditions, Route } from "../../../adapters/simulated/route.ts";
import { GameClient } from "../../../client/game-client.ts";
import { followRoom } from "../../../client/timeline/follow-room.ts";
import { followWorld } from "../../../client/timeline/follow-world.ts";
import { runGameAhead } from "../../../client/timeline/run-ahead.ts";
import { resolveLimits } from "../../../core/protocol/limits.ts";
import type { Link } from "../../../core/protocol/link.ts";
import type { Search } from "../../../core/protocol/search.ts";
import { ServerPacketReader } from "../../../core/protocol/server-packet.ts";
import { Draws } from "../draws.ts";
import type { Cluster } from "./cluster.ts";
import { GO, NOTHING, TICK_RATE } from "./rules.ts";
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
  /** Of its stay in the room that it is in. */
  trace: BotTrace;
  readonly client: GameClient<unknown, unknown>;
  readonly #cluster: Cluster;
  readonly #route: Route;
  #roomId: string | undefined;
  #values = 0;
  #mayPressAtMs = 0;
  /** Some page of its account has asked to be moved. */
  #mayHaveMoved = false;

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
      (link, url) => cluster.accept(this.#tap(link), url, address),
      resolveLimits(),
    );
    this.trace = this.#beginStay(number, game, find?.kind);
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

  #beginStay(number: number, game: string, find?: BotTrace["find"]): BotTrace {
    const { clock, trace } = this.#cluster;
    const { account } = this.options;
    const lists = { notes: [], lateNotes: [], presses: [], heard: [], updatesAtMs: [] };
    const seen = { secretsSeen: new Set<number>(), packets: this.#route.received, rejections: 0, desyncs: 0 };
    const stay: BotTrace = { number, account, game, find, bornAtMs: clock.now(), ...lists, ...seen };
    trace.bots.push(stay);
    return stay;
  }

  /** A client does not say which life of a room it is in, nor under which claim. */
  #tap(link: Link): Link {
    const reader = new ServerPacketReader();
    return {
      send: (packet) => {
        const { welcome, redirect } = reader.read(packet)?.control ?? {};
        this.#roomId = (welcome ?? redirect)?.roomId ?? this.#roomId;
        if (welcome)
          this.#cluster.trace.welcomes.push({
            account: this.options.account,
            roomId: welcome.roomId,
            epoch: welcome.lineage.at(-1)?.[0],
            tick: welcome.eventsThrough,
          });
        link.send(packet);
      },
      close: () => link.close(),
      get bufferedBytes() {
        return link.bufferedBytes;
      },
    };
  }

  #nextValue(): number {
    return this.trace.number * VALUES_PER_BOT + ++this.#values;
  }

  #listen(): void {
    const { client } = this;
    const { clock, game, trace } = this.#cluster;
    client.on("state", () => {
      const { tick, state } = client.confirmed;
      if (state === undefined) return;
      const isNewTick = tick !== this.trace.last?.tick;
      // After a crash, a tick of the same number may hold another state.
      this.trace.last = { tick, count: game.countOf(state) };
      if (!isNewTick) return;
      this.trace.key = client.room;
      this.trace.firstTick ??= tick;
      this.trace.updatesAtMs.push(clock.now());
      for (const secret of game.secretsIn(state)) this.trace.secretsSeen.add(secret);
    });
    client.on(
      "event",
      ({ data }: { data: { note?: number; secret?: string } }, { tick }: { tick: number }) => {
        if (data.note === undefined) this.trace.secretsSeen.add(Number(data.secret));
        else this.trace.heard.push({ note: data.note, tick, atMs: clock.now() });
      },
    );
    client.on("rejected", (event) => {
      const note = game.noteIn(event);
      const isIt = ({ value }: { value: number }): boolean => value === note;
      const stays = trace.bots.filter(({ account }) => account === this.options.account);
      const stay = stays.find(({ notes }) => notes.some(isIt));
      this.#mayHaveMoved ||= stays.some(({ notes }) => notes.some(({ action }) => action === GO));
      if (!stay || !this.#mayHaveMoved) this.trace.rejections++;
      else stay.lateNotes.push(stay.notes.splice(stay.notes.findIndex(isIt), 1)[0].value);
    });
    client.on("room", (key, to) => {
      const { number, ownCode } = this.trace;
      this.trace.left = { atMs: clock.now(), isSilent: true, isMove: true };
      this.trace = Object.assign(this.#beginStay(number, to), { key, ownCode });
    });
    client.on("desync", () => this.trace.desyncs++);
    client.on("status", () => {
      if (this.isOpen || !client.error) return;
      this.trace.roomId = this.#roomId;
      this.trace.error = { atMs: clock.now(), code: client.error.code };
    });
  }
}
