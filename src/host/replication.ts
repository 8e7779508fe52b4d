import type { ByteArena } from "../core/codec/byte-arena.ts";
import { encodeCheckpoint } from "../core/journal/checkpoint.ts";
import type { Setup } from "../core/protocol/server-packet.ts";
import { effectsIn } from "../core/simulation/effect.ts";
import { type Emitted, type Frame, hasJoinData } from "../core/simulation/frame.ts";
import type { GameSettings, Seed } from "../core/simulation/game.ts";
import type { Simulation } from "../core/simulation/simulation.ts";
import type { Authority, TickResult } from "./authority.ts";

/** Says whose views to capture once a frame has run, or `undefined` if no state is to be sent for it. */
export type SelectViewers = (frame: Frame, emitted: readonly Emitted[]) => readonly string[] | undefined;

export interface Recipients {
  /** Everyone who is there once a frame has run. */
  readonly viewersAfter: SelectViewers;
  isAnyAwaitingSnapshot(isTicking: boolean, nowMs: number): boolean;
}

/** What one tick gives each viewer: a delta if it is up to date, and otherwise a snapshot. */
export interface Updates {
  readonly hash?: number;
  readonly arena?: ByteArena;
  delta(viewer: string): Uint8Array | undefined;
  snapshot(viewer: string): Uint8Array | undefined;
}

/** How clients are kept in step. Nothing else in the host knows which way that is. */
export interface Replication {
  /** Whether clients run the game's code ahead of the server, and stamp their inputs with its ticks. */
  readonly isPredicted: boolean;
  /** Whether clients are sent views and events. Otherwise they compute both, and so can desync. */
  readonly sendsState: boolean;
  /** A frame as it may be run and logged. */
  redact(frame: Frame, simulation: Simulation): Frame;
  /** `tick` is `undefined` when the game stands still. */
  selectViewers(tick: number | undefined, recipients: Recipients, nowMs: number): SelectViewers;
  /** `hasTicked`: the frame is the log's last, and has yet to be written. */
  encode(result: TickResult, hasTicked: boolean, authority: Authority): Updates | undefined;
  /** What a client needs to run the game, if it does. */
  setup(code: string, seed: Seed): Pick<Setup, "code" | "seed">;
}

export function replicationFor(settings: GameSettings): Replication {
  return settings.sync === "rollback" ? new Rollback() : new StateSync(settings);
}

/** The last state of a room that ends is always sent. */
export function isLastFrame({ entries }: Frame, emitted: readonly Emitted[]): boolean {
  return (
    entries.some(({ kind }) => kind === "closing") || effectsIn(emitted).some(({ kind }) => kind === "end")
  );
}

/** Sends each viewer the changes to its view, `sendRate` times a second. */
class StateSync implements Replication {
  readonly isPredicted: boolean;
  readonly sendsState = true;
  /** Whether a tick has run since views were last captured. */
  #isBehind = false;

  constructor(readonly settings: GameSettings) {
    this.isPredicted = settings.predict;
  }

  redact(frame: Frame): Frame {
    return frame;
  }

  selectViewers(tick: number | undefined, recipients: Recipients, nowMs: number): SelectViewers {
    const { sendRate, tickRate } = this.settings;
    // In a game that stands still, the tick of the next update may never come.
    const isDue =
      tick === undefined
        ? this.#isBehind
        : Math.floor(((tick + 1) * sendRate) / tickRate) > Math.floor((tick * sendRate) / tickRate);
    // Whoever has nothing yet does not wait for the next update.
    if (isDue || recipients.isAnyAwaitingSnapshot(tick !== undefined, nowMs)) return recipients.viewersAfter;
    return (frame, emitted) =>
      isLastFrame(frame, emitted) ? recipients.viewersAfter(frame, emitted) : undefined;
  }

  encode({ feed }: TickResult, hasTicked: boolean): Updates | undefined {
    if (hasTicked || feed) this.#isBehind = !feed;
    return feed;
  }

  setup(code: string): Pick<Setup, "code"> {
    return { code: this.isPredicted ? code : undefined };
  }
}

const NOBODY: SelectViewers = () => undefined;

/** Sends everyone each frame to run, and a hash each second to check the result by. */
class Rollback implements Replication {
  readonly isPredicted = true;
  readonly sendsState = false;
  #second = -1;

  /** Every client is sent the frame, and must not learn from it what the game has no use for. */
  redact(frame: Frame, simulation: Simulation): Frame {
    return frame.entries.some(hasJoinData) ? simulation.redactJoins(frame) : frame;
  }

  selectViewers(): SelectViewers {
    return NOBODY;
  }

  encode({ frame }: TickResult, hasTicked: boolean, authority: Authority): Updates {
    const { log, game } = authority;
    const bytes = hasTicked ? log.write() : undefined;
    const second = Math.floor(frame.tick / Math.ceil(game.settings.tickRate));
    const isHashed = hasTicked && second !== this.#second;
    if (hasTicked) this.#second = second;
    let checkpoint: Uint8Array | undefined;
    return {
      hash: isHashed ? authority.simulation.hash() : undefined,
      delta: () => bytes,
      snapshot: () => (checkpoint ??= encodeCheckpoint(log.checkpointOf(authority.simulation))),
    };
  }

  setup(code: string, seed: Seed): Pick<Setup, "code" | "seed"> {
    return { code, seed: [...seed] };
  }
}
