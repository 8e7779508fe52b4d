import type { InputLog } from "../../core/journal/input-log.ts";
import type { Written } from "../../core/journal/record.ts";
import type { Link } from "../../core/protocol/link.ts";
import type { ListedRoom } from "../../core/protocol/search.ts";
import type { GameSettings, Seed } from "../../core/simulation/game.ts";
import type { Simulation } from "../../core/simulation/simulation.ts";
import type { LoadedGame } from "../../game/loaded-game.ts";
import type { Fault } from "../../host/observer.ts";
import { type TimerRow, Timers } from "../../host/timers.ts";
import type { HostedRoom } from "./hosted-room.ts";

/** How the devtools and the test kit look into a room that runs in their own thread, and steer it. */
export class RoomDebugger {
  readonly #room: HostedRoom;
  readonly #now: () => number;
  /** The ticks that it may still run while it is paused. */
  #steps = 0;

  constructor(room: HostedRoom, now: () => number) {
    this.#room = room;
    this.#now = now;
  }

  /** The last tick run. */
  get tick(): number {
    this.#room.catchUp();
    return this.#room.host.tick;
  }

  get settings(): GameSettings {
    return this.#room.host.settings;
  }

  /** The code that it runs. */
  get loaded(): LoadedGame {
    return this.#room.code.loaded;
  }

  get seed(): Seed {
    return this.#room.host.seed;
  }

  /** Only for reading, as is `log`. */
  get simulation(): Simulation {
    return this.#room.host.simulation;
  }

  get log(): InputLog {
    this.#room.catchUp();
    return this.#room.host.log;
  }

  get awaitsCommit(): boolean {
    return this.#room.host.awaitsCommit;
  }

  /** In a room that is listed. */
  get listing(): ListedRoom | undefined {
    const json = this.#room.listing?.read(this.#now());
    return json === undefined ? undefined : { key: this.#room.name.key, ...JSON.parse(json) };
  }

  get links(): { readonly id: string; readonly link: Link }[] {
    return this.#room.host.peers.flatMap(({ id, channel }) => (channel ? { id, link: channel.link } : []));
  }

  /** Whether it is staying, and not ending or being saved for the last time. */
  get isOpen(): boolean {
    return !this.#room.lifecycle.isParting;
  }

  get isPaused(): boolean {
    return this.#room.host.brake !== undefined;
  }

  /** Keeps the room in memory however idle it is, and hears of whatever its code throws. */
  watch(onFault: (fault: Fault) => void): void {
    this.#room.lifecycle.isPinned = true;
    this.#room.onFault = onFault;
  }

  /** Gives the next tick an event from the server, or throws why the game cannot take it. */
  send(event: unknown): void {
    this.#room.host.sendServerEvent(event);
    this.#room.wake();
  }

  /** Makes it stand still with its links kept, after `ticks` more. */
  pause(ticks = 0): void {
    const { host } = this.#room;
    host.roster.wake();
    this.#steps = ticks === 0 || !host.isPlaying ? 0 : this.#steps + ticks;
    host.brake = () => {
      const isStill = this.#steps === 0;
      if (!isStill) this.#steps--;
      return isStill;
    };
  }

  resume(): void {
    this.#room.host.brake = undefined;
    this.#steps = 0;
  }

  /** How far the wall clock can be moved on, in whole ticks, and still be short of a timer or a timeout. */
  measureJump(mostMs: number): number {
    const { host } = this.#room;
    const tickMs = 1000 / host.settings.tickRate;
    const timerMs = host.roster.inbox.timers.nextAtMs - this.#room.date();
    const dueMs =
      host.phase === "running" ? Math.min(timerMs, host.roster.graceEndsAtMs - this.#now()) : Infinity;
    return Math.max(0, Math.floor(Math.min(mostMs, dueMs - tickMs) / tickMs)) * tickMs;
  }

  /** The wall clock has been moved on by this much, and the room is to take it for time that has passed. */
  jump(ms: number): void {
    const { roster, sleep, settings } = this.#room.host;
    this.#room.catchUp();
    if (sleep.isAsleep) sleep.pass(Math.round((ms * settings.tickRate) / 1000));
    roster.age(ms);
    this.#room.wake();
  }

  /** Has the next commit hold the ticks that it has slept through, which would wait for one that is run. */
  writeSleep(): void {
    this.log.endSleep();
    this.#room.expectWrite();
  }

  /** Takes another past that ends at its own tick: the journal of it, and the state, saved by its own code, and timers that it leads to. */
  replacePast(records: readonly Written[], saved: Uint8Array, timers?: readonly TimerRow[]): void {
    const { host, code } = this.#room;
    const reload = host.prepareReload(code.game, host.code, saved);
    host.checkpoint(this.#now());
    host.journal.replaceLog(records);
    host.roster.inbox.timers = new Timers(timers);
    reload(this.#now());
    this.#room.wake();
  }
}
