import { TickworkError } from "../../core/errors.ts";
import { SERVER_ID } from "../../core/simulation/frame.ts";
import type { Ctx, Input } from "./contract.ts";

/** A room goes round these for ever, in this order. */
export type Phase = "gathering" | "playing" | "gameover";

/** One place at the game. Key a player's game data by the seat's index, which never changes. */
export interface Seat {
  /** Who holds the seat, or held it until abandoning it; `null` when it is empty. */
  id: string | null;
  ready: boolean;
  /** Its holder left during play. The seat keeps its game data for them, or for whoever takes over. */
  abandoned: boolean;
}

/** The shell's part of a room's state, by convention `state.shell`. */
export interface Shell {
  /** Only the shell sets this. */
  phase: Phase;
  seats: Seat[];
  /** How many rounds have started. */
  round: number;
  /** The tick at which the phase began. */
  phaseSince: number;
  /** The game sets this to end the round. */
  over: boolean;
}

/** A game's fixed settings. Pass the same ones to each function. */
export interface ShellOpts {
  readonly seats: number;
  /** A round starts as soon as this many seats are ready. */
  readonly minPlayers: number;
  /** How long the result stays up before the next game gathers. */
  readonly gameoverTicks: number;
  /** `false` keeps an abandoned seat for its holder alone: for seats that hold something private. */
  readonly takeover?: boolean;
}

/**
 * A shell that is gathering for its first round, with every seat empty.
 * @example const shell = initShell({ seats: 4, minPlayers: 2, gameoverTicks: 300 });
 */
export function initShell(opts: ShellOpts): Shell {
  requireInteger("seats", opts.seats, 1, Infinity);
  requireInteger("minPlayers", opts.minPlayers, 1, opts.seats);
  requireInteger("gameoverTicks", opts.gameoverTicks, 0, Infinity);
  const seats = Array.from({ length: opts.seats }, emptySeat);
  return { phase: "gathering", seats, round: 0, phaseSince: 0, over: false };
}

/**
 * Call first in a tick. Seats joiners, handles leaves and `{ type: "ready" }` events, and returns
 * `"start"` on the tick that a round begins: set the game up then.
 * @example if (openRound(state.shell, inputs, ctx, OPTS) === "start") state.food = [{ x: 0, y: 0 }];
 */
export function openRound(
  shell: Shell,
  inputs: readonly Input<unknown>[],
  ctx: Pick<Ctx, "tick">,
  opts: ShellOpts,
): "start" | null {
  // Events come after leaves in a batch, and a seat claimed by someone who has gone would never be freed.
  const absent = new Set([SERVER_ID]);
  for (const input of inputs) {
    if (input.kind === "join") {
      claimSeat(shell, input.id, opts);
    } else if (input.kind === "leave") {
      absent.add(input.id);
      vacateSeat(shell, input.id);
    } else if (input.kind === "event" && isReadyEvent(input.data) && !absent.has(input.from)) {
      const seat = claimSeat(shell, input.from, opts);
      if (seat && shell.phase === "gathering") seat.ready = true;
    }
  }
  if (shell.phase !== "gathering") return null;
  if (shell.seats.filter((seat) => seat.ready).length < opts.minPlayers) return null;
  enterPhase(shell, "playing", ctx.tick);
  shell.round += 1;
  return "start";
}

/**
 * Call last in a tick. Ends the round once the game has set `shell.over`, and returns `"reset"` on the
 * tick that the next game starts gathering: clear the board then.
 * @example if (closeRound(state.shell, ctx, OPTS) === "reset") state.food = [];
 */
export function closeRound(shell: Shell, ctx: Pick<Ctx, "tick">, opts: ShellOpts): "reset" | null {
  if (shell.phase === "playing" && shell.over) {
    enterPhase(shell, "gameover", ctx.tick);
    return null;
  }
  if (shell.phase !== "gameover" || ctx.tick - shell.phaseSince < opts.gameoverTicks) return null;
  for (const seat of shell.seats) {
    if (seat.abandoned) Object.assign(seat, emptySeat());
  }
  enterPhase(shell, "gathering", ctx.tick);
  return "reset";
}

/**
 * The index of the seat that a peer holds, or -1 for a watcher.
 * @example const isWatching = seatOf(state.shell, id) === -1;
 */
export function seatOf(shell: Shell, id: string): number {
  return shell.seats.findIndex((seat) => seat.id === id);
}

function emptySeat(): Seat {
  return { id: null, ready: false, abandoned: false };
}

function claimSeat({ seats }: Shell, id: string, opts: ShellOpts): Seat | undefined {
  const claimed =
    seats.find((seat) => seat.id === id) ??
    seats.find((seat) => seat.id === null) ??
    (opts.takeover === false ? undefined : seats.find((seat) => seat.abandoned));
  if (claimed) {
    claimed.id = id;
    claimed.abandoned = false;
  }
  return claimed;
}

function vacateSeat(shell: Shell, id: string): void {
  const seat = shell.seats[seatOf(shell, id)];
  if (!seat) return;
  if (shell.phase === "playing") seat.abandoned = true;
  else Object.assign(seat, emptySeat());
}

function enterPhase(shell: Shell, phase: Phase, tick: number): void {
  shell.phase = phase;
  shell.phaseSince = tick;
  shell.over = phase === "gameover";
  for (const seat of shell.seats) seat.ready = false;
}

function isReadyEvent(data: unknown): boolean {
  return (data as { type?: unknown } | null | undefined)?.type === "ready";
}

function requireInteger(name: keyof ShellOpts, value: number, least: number, most: number): void {
  if (Number.isInteger(value) && value >= least && value <= most) return;
  const range = most === Infinity ? `of at least ${least}` : `from ${least} to ${most}`;
  throw new TickworkError(
    "bad-shell-options",
    `The shell's ${name} is ${value}. Give a whole number ${range}.`,
  );
}
