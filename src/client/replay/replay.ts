import type { ReplayInfo } from "../../core/journal/replay-info.ts";
import type { Client } from "../client.ts";
import type { StateOf, ViewOf } from "../game-types.ts";

export type { ReplayInfo, ReplayPlayer, ReplayVersion } from "../../core/journal/replay-info.ts";

/** The bytes of a replay file, or something that holds them: a `File`, a `Blob` or a `Response`. */
export type ReplaySource = Uint8Array | ArrayBuffer | { arrayBuffer(): Promise<ArrayBuffer> };

export interface ReplayOptions {
  /**
   * Consent to run the code in the file, which can do whatever this page or process can. A function is given what
   * the file says of itself, and may ask the user.
   */
  readonly trust?: boolean | ((info: ReplayInfo) => boolean | Promise<boolean>);
  /**
   * Gets the code from this server, by its hash, and never runs the file's: so it needs no consent, and no `blob:` in
   * a Content-Security-Policy. A server gives out only code that its clients run, under rollback or `predict`.
   */
  readonly server?: string | URL;
  /** In Node, allows a `server` that is not on this machine. */
  readonly trustServerCode?: boolean;
  /** Shows the game as this player was sent it, private events included. Default: the whole state. */
  readonly viewer?: string;
  /** For a world with physics, unless `server` is given: the module of its Rapier package. */
  readonly rapier?: object;
}

/**
 * A recording being played. It is a client that only watches, so a game's renderer can take it as it is: what it
 * is asked to send goes nowhere. It starts paused, at the first tick.
 */
export interface Replay<State = unknown> extends Client<State, unknown> {
  readonly info: ReplayInfo;
  /** It pauses by itself at the end. */
  readonly isPlaying: boolean;
  /** 1 is real time. Above what the device can do, it plays as fast as it can. */
  speed: number;
  /** How many times it has jumped. An interpolator does not slide across a jump. */
  readonly seeks: number;
  /**
   * From the end, it starts again.
   * @example
   * replay.speed = 2;
   * replay.play();
   */
  play(): void;
  /** @example if (replay.isPlaying) replay.pause(); */
  pause(): void;
  /**
   * Goes to the state after a tick, or to the nearest that it has. The events on the way do not fire.
   * @example replay.seek(replay.tick - 5 * replay.tickRate);
   */
  seek(tick: number): void;
  /**
   * Runs ticks at once, with their events. Default 1.
   * @example
   * replay.pause();
   * replay.step();
   */
  step(ticks?: number): void;
}

/**
 * Reads what a replay file says of itself, and runs nothing. Rejects with a `TickworkError` if it is not whole.
 * @example const { players } = await inspectReplay(file);
 */
export async function inspectReplay(source: ReplaySource): Promise<ReplayInfo> {
  return (await import("./open-player.ts")).inspect(source);
}

/** Opens a replay file for playing. A replay is a program: without `trust` or `server` this rejects with `"untrusted-code"`. */
export function openReplay<Game = unknown>(
  source: ReplaySource,
  options: ReplayOptions & { readonly viewer: string },
): Promise<Replay<ViewOf<Game>>>;
/**
 * @example
 * const replay = await openReplay<typeof room>(file, { server: url });
 * replay.play();
 */
export function openReplay<Game = unknown>(
  source: ReplaySource,
  options?: ReplayOptions,
): Promise<Replay<StateOf<Game>>>;
export async function openReplay(source: ReplaySource, options: ReplayOptions = {}): Promise<Replay> {
  return (await import("./open-player.ts")).openPlayer(source, options);
}
