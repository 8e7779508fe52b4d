import type { NetworkConditions } from "../../../adapters/simulated/route.ts";
import { roomHandle } from "../../../runtime/rooms/room-handle.ts";
import type { Draws, Weighted } from "../draws.ts";
import { Bot, type BotOptions } from "./bot.ts";
import type { Cluster } from "./cluster.ts";
import {
  ASK,
  END,
  FLOOD,
  GO,
  LOCK,
  MAIN_GAME,
  NOTHING,
  SIDE_GAME,
  TICK_RATE,
  UNLOCK,
  WHISPER,
  WHISPER_TICKS,
} from "./rules.ts";

const MOST_BOTS = 5;

/** The people: they come, play, lose their links and go. */
export class Players {
  readonly #cluster: Cluster;
  readonly #draws: Draws;
  readonly #bots: Bot[] = [];
  #accounts = 0;

  constructor(cluster: Cluster, draws: Draws) {
    this.#cluster = cluster;
    this.#draws = draws;
  }

  get open(): Bot[] {
    return this.#bots.filter((bot) => bot.isOpen);
  }

  /** What they can do. Each is given one of the open bots. */
  get acts(): Weighted<(bot: Bot) => unknown>[] {
    const { pick } = this.#draws;
    let mayFlood = pick([true, false, false, false]);
    const flood = (bot: Bot): void => {
      if (mayFlood) bot.note(FLOOD);
      mayFlood = false;
    };
    return [
      [6, (bot) => [bot.note(), bot.note(), bot.note()]],
      [16, (bot) => bot.press()],
      [8, (bot) => this.#mail(bot)],
      [8, () => this.join()],
      [2, (bot) => [bot.note(), bot.leave()]],
      [1, (bot) => bot.leave(true)],
      [1, (bot) => this.#reload(bot)],
      [1, (bot) => [bot.leave(), this.join({ account: bot.options.account })]],
      [2, (bot) => bot.cut(pick(["drop", "stall"] as const), pick([300, 2000, 7000]))],
      [1, (bot) => bot.note(END)],
      [2, (bot) => this.#whileAnotherIsAway(bot, END, 1000)],
      [2, (bot) => this.#whileAnotherIsAway(bot, WHISPER, (1000 * WHISPER_TICKS) / TICK_RATE)],
      [1, flood],
      [6, (bot) => bot.note(ASK)],
      [1, (bot) => [bot.note(ASK), bot.note(GO), bot.note(END)]],
      [8, (bot) => bot.note(GO)],
      [2, (bot) => [bot.note(GO), bot.cut("drop", pick([300, 2000, 7000]))]],
      [2, (bot) => bot.note(LOCK)],
      [3, (bot) => bot.note(UNLOCK)],
      [3, (bot) => this.#joinElsewhere(bot)],
    ];
  }

  join(given: Partial<BotOptions> = {}): void {
    if (this.open.length >= MOST_BOTS) return;
    const { pick } = this.#draws;
    const friend = pick(this.open.filter(({ trace }) => trace.find === "private" && trace.key));
    const wish = pick<Partial<BotOptions>>([
      ...Array(4).fill({ room: "a" }),
      { room: "b" },
      { room: "a", game: SIDE_GAME },
      { find: { kind: "quick" } },
      { find: { kind: "queue" } },
      friend ? { room: friend.trace.key, create: false } : { find: { kind: "private" } },
    ]);
    const options = {
      account: ++this.#accounts,
      game: MAIN_GAME,
      room: "",
      network: this.#network(),
      ...wish,
    };
    this.#bots.push(new Bot(this.#cluster, { ...options, ...given }));
    if (wish.find?.kind === "queue" && !given.account)
      this.#bots.push(new Bot(this.#cluster, { ...options, account: ++this.#accounts }));
  }

  /** A page that is told that it is outdated reloads. */
  reloadOutdated(): void {
    for (const [index, bot] of this.#bots.entries()) {
      if (bot.client.status === "outdated") this.#bots[index] = this.#again(bot);
    }
  }

  /** The account opens a second page, which takes its profile from the first. */
  #joinElsewhere({ options: { account }, trace: { key } }: Bot): void {
    if (this.#cluster.trace.settings.hasProfiles)
      this.join({ account, game: MAIN_GAME, room: key === "b" ? "a" : "b", find: undefined, create: true });
  }

  #reload(bot: Bot): void {
    bot.leave(true);
    this.#bots.push(this.#again(bot));
  }

  #again({ options, trace }: Bot): Bot {
    return new Bot(this.#cluster, {
      ...options,
      find: trace.find && options.find,
      game: trace.game,
      room: trace.key ?? options.room,
    });
  }

  #whileAnotherIsAway(bot: Bot, action: number, awayMs: number): void {
    const { key, game } = bot.trace;
    this.open
      .find((other) => other !== bot && other.trace.key === key && other.trace.game === game)
      ?.cut("drop", awayMs);
    bot.note(action);
  }

  /** The author's server sends a note to a bot's room, by any node. */
  #mail({ trace: { game, key } }: Bot): void {
    const { runtimes, trace, clock, machines } = this.#cluster;
    const runtime = this.#draws.pick(runtimes);
    if (!runtime || key === undefined) return;
    const letter: (typeof trace.mail)[number] = {
      value: trace.mail.length + 1,
      name: `${game}/${key}`,
      atMs: clock.now(),
    };
    trace.mail.push(letter);
    const send = async (): Promise<void> => {
      await roomHandle(runtime, game, key).send(this.#cluster.game.event(letter.value, NOTHING));
      letter.doneAtMs = clock.now();
    };
    machines
      .find(({ process }) => process.runtime === runtime)
      ?.process.deliver(() => send().catch(() => {}));
  }

  #network(): NetworkConditions {
    return this.#draws.pick([
      { latencyMs: 2 },
      { latencyMs: 40, jitterMs: 30 },
      { latencyMs: 90, jitterMs: 80 },
      { latencyMs: 90, jitterMs: 80 },
      { latencyMs: 40, jitterMs: 30, loss: 0.02, datagrams: false },
      { latencyMs: 40, jitterMs: 30, loss: 0.02 },
    ]);
  }
}
