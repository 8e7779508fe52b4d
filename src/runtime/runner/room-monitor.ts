import type { WorldSimulation } from "../../game/world/world-simulation.ts";
import type { Channel } from "../../host/channel.ts";
import type { Host } from "../../host/host.ts";
import type { Clock } from "../clock.ts";
import type { Measurements, PeerSummary, Sample, Spread } from "./measurements.ts";

const SAMPLE_MS = 250;
const KEPT_SAMPLES = 240;
/** With nobody asking for this long, measuring stops. */
const UNWATCHED_MS = 3000;
const MOST_PEERS = 200;

interface Traffic {
  readonly bytesIn: number;
  readonly bytesOut: number;
  readonly bytesInPerSecond: number;
  readonly bytesOutPerSecond: number;
}

interface Window {
  readonly startedAtMs: number;
  readonly systemMs: Map<string, number>;
  ticks: number;
  simulateMs: number;
  sendMs: number;
  worstMs: number;
}

/** Measures one room for as long as somebody keeps asking, and then takes itself off. */
export class RoomMonitor {
  readonly #host: Host;
  readonly #clock: Clock;
  readonly #samples: Sample[] = [];
  readonly #traffic = new WeakMap<Channel, Traffic>();
  #timed: WorldSimulation<unknown> | undefined;
  #window: Window;
  #watchedAtMs = 0;
  #lappedAtMs = 0;
  #tick: number;

  /** The room's samples after a tick. The first call starts the measuring. */
  static read(host: Host, clock: Clock, afterTick: number): Measurements {
    const monitor = host.monitor instanceof RoomMonitor ? host.monitor : new RoomMonitor(host, clock);
    host.monitor = monitor;
    return monitor.#read(afterTick);
  }

  private constructor(host: Host, clock: Clock) {
    this.#host = host;
    this.#clock = clock;
    this.#tick = host.tick;
    this.#window = emptyWindow(clock.now());
    this.#meterTraffic(Number.POSITIVE_INFINITY);
  }

  /** The room has had a turn, in which it may or may not have run a tick. */
  turned(simulateMs: number, sendMs: number, nowMs: number): void {
    if (nowMs - this.#watchedAtMs > UNWATCHED_MS) {
      this.#host.monitor = undefined;
      this.#time(undefined);
      return;
    }
    const window = this.#window;
    if (this.#host.tick !== this.#tick) {
      this.#tick = this.#host.tick;
      window.ticks++;
      window.simulateMs += simulateMs;
      window.sendMs += sendMs;
      window.worstMs = Math.max(window.worstMs, simulateMs + sendMs);
    }
    this.#closeWindow(nowMs);
  }

  #read(afterTick: number): Measurements {
    const host = this.#host;
    this.#watchedAtMs = this.#clock.now();
    // A sleeping room has no turn in which to close it.
    if (host.sleep.isAsleep) this.#closeWindow(this.#watchedAtMs);
    // New code brings a new simulation.
    const simulation = host.phase === "running" ? host.simulation : undefined;
    this.#time(
      simulation && "timeSystems" in simulation ? (simulation as WorldSimulation<unknown>) : undefined,
    );
    const peers = host.peers.slice(0, MOST_PEERS).map(({ id, slot, isSpectator, channel }): PeerSummary => {
      const { bytesInPerSecond = 0, bytesOutPerSecond = 0 } = (channel && this.#traffic.get(channel)) ?? {};
      const status = !channel ? "dropped" : isSpectator ? "watching" : "playing";
      const { rttMs = 0, depthTicks = 0 } = channel ?? {};
      return { id, slot, status, rttMs, depthTicks, bytesInPerSecond, bytesOutPerSecond };
    });
    const { nextAtMs } = host.roster.inbox.timers;
    const sleep = host.sleep.isAsleep
      ? { sinceMs: host.lastTickAtMs, timerAtMs: nextAtMs < Infinity ? nextAtMs : undefined }
      : undefined;
    return { samples: this.#samples.filter(({ tick }) => tick > afterTick), peers, sleep };
  }

  #time(simulation: WorldSimulation<unknown> | undefined): void {
    this.#timed?.timeSystems(undefined);
    this.#timed = simulation;
    simulation?.timeSystems((system) => {
      const nowMs = this.#clock.now();
      const { systemMs } = this.#window;
      if (system !== undefined) systemMs.set(system, (systemMs.get(system) ?? 0) + nowMs - this.#lappedAtMs);
      this.#lappedAtMs = nowMs;
    });
  }

  /** If it is due. */
  #closeWindow(nowMs: number): void {
    const { startedAtMs, ticks, simulateMs, sendMs, worstMs, systemMs } = this.#window;
    if (nowMs - startedAtMs < SAMPLE_MS) return;
    this.#window = emptyWindow(nowMs);
    const traffic = this.#meterTraffic((nowMs - startedAtMs) / 1000);
    if (ticks === 0) return;
    const measured = this.#channels().filter(({ rttMs }) => rttMs > 0);
    this.#samples.push({
      tick: this.#tick,
      simulateMs: simulateMs / ticks,
      sendMs: sendMs / ticks,
      worstMs,
      systemMs: [...systemMs].map(([name, ms]) => [name, ms / ticks]),
      bytesOutPerSecond: traffic.reduce((sum, { bytesOutPerSecond }) => sum + bytesOutPerSecond, 0),
      bytesInPerSecond: traffic.reduce((sum, { bytesInPerSecond }) => sum + bytesInPerSecond, 0),
      rttMs: spreadOf(measured.map(({ rttMs }) => rttMs)),
      depthTicks: spreadOf(measured.map(({ depthTicks }) => depthTicks)),
    });
    if (this.#samples.length > KEPT_SAMPLES) this.#samples.shift();
  }

  #meterTraffic(seconds: number): Traffic[] {
    return this.#channels().map((channel) => {
      const { bytesIn, bytesOut } = channel;
      const before = this.#traffic.get(channel);
      const traffic: Traffic = {
        bytesIn,
        bytesOut,
        bytesInPerSecond: (bytesIn - (before?.bytesIn ?? 0)) / seconds,
        bytesOutPerSecond: (bytesOut - (before?.bytesOut ?? 0)) / seconds,
      };
      this.#traffic.set(channel, traffic);
      return traffic;
    });
  }

  #channels(): Channel[] {
    return this.#host.peers.flatMap(({ channel }) => channel ?? []);
  }
}

function emptyWindow(startedAtMs: number): Window {
  return { startedAtMs, systemMs: new Map(), ticks: 0, simulateMs: 0, sendMs: 0, worstMs: 0 };
}

function spreadOf(values: number[]): Spread | null {
  if (values.length === 0) return null;
  values.sort((a, b) => a - b);
  return { median: values[(values.length - 1) >> 1], worst: values[values.length - 1] };
}
