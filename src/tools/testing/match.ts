import type { NetworkConditions } from "../../adapters/simulated/route.ts";
import type { Client } from "../../client/client.ts";
import type { Classes } from "../../core/codec/kinds.ts";
import { TickworkError } from "../../core/errors.ts";
import type { Limits } from "../../core/protocol/limits.ts";
import type { ListedRoom } from "../../core/protocol/search.ts";
import type { Opening, SyncMode } from "../../core/simulation/game.ts";
import type { LoadedGame } from "../../game/loaded-game.ts";
import type { RequestHandlers, RoomHooks } from "../../runtime/hooks.ts";
import type { ServerHandle } from "../../runtime/server-handle.ts";

export interface MatchOptions {
  /** Fixes the room's random numbers, the players' ids and the network's whims. Default 1. */
  readonly seed?: number | string;
  /** In place of the game's own. */
  readonly sync?: SyncMode;
  /** In place of the game's own. */
  readonly predict?: boolean;
  readonly network?: NetworkConditions;
  readonly graceMs?: number;
  readonly limits?: Partial<Limits>;
  readonly hooks?: RoomHooks;
  /** As in the config. The virtual clock does not wait for real timers or the network. */
  readonly requests?: RequestHandlers;
  readonly profile?: string;
  /** By name: the games that a transfer may name. The match's own is `"match"`, unless it is among them. */
  readonly games?: Readonly<Record<string, LoadedGame>>;
  /** What `init` is given. */
  readonly opening?: Partial<Opening>;
  /** Code that runs this long in real time is taken for an endless loop. Default 2000; `Infinity` never stops it. */
  readonly stuckMs?: number;
}

export interface JoinOptions {
  /** An earlier client, whose id this one takes, as a reloaded page would. */
  readonly as?: Client<unknown, never>;
  /** The account's id and trusted data, as the server's `authenticate` would give them. Default: a guest. */
  readonly id?: string;
  readonly data?: unknown;
  readonly spectate?: boolean;
  /** In place of the match's. */
  readonly network?: NetworkConditions;
  /** How fast this client's clock runs; 1.01 is 1% fast. */
  readonly clockRate?: number;
  /** As for `connect`: without them, a client that only follows gets instances as plain objects. */
  readonly classes?: Classes;
}

/** Something that game code threw, with its TypeScript place in the message, or the reason that the room stopped. */
export class TickFault extends TickworkError {
  constructor(
    description: string,
    cause: unknown,
    readonly tick: number,
    /** The player who was blamed, if one was. */
    readonly sender: string | undefined,
  ) {
    super(cause instanceof TickworkError ? cause.code : "tick-threw", description, { cause });
  }
}

/** The real host and real clients, on a virtual clock and a seeded network. */
export interface Match<State = unknown, Cmd = unknown, View = State, Action = unknown> {
  /** The last tick run; -1 before the first. */
  readonly tick: number;
  /** The server's state: a room's plain data, or a world's `Core`. */
  readonly state: State;
  /** The room as a lobby would get it, with the `status` that the game's `listing` gives. */
  readonly listing: ListedRoom;
  readonly faults: readonly TickFault[];
  /**
   * What hooks are given: for profiles, and for the other rooms that transfers have made.
   * @example await match.server.profile("hero", "ann").update(() => ({ gold: 100 }));
   */
  readonly server: ServerHandle;
  /** What the game has reported, in order. */
  readonly reports: readonly unknown[];
  /** Set once the game has ended the room. */
  readonly end: { readonly result: unknown } | undefined;
  /**
   * Adds a player. Time passes until it has state; it rejects if the player is refused.
   * @example const ann = await match.join({ network: { latencyMs: 100 } });
   */
  join(options?: JoinOptions): Promise<Client<View, Cmd, Action>>;
  /**
   * Gives the next tick an event from `"@server"`, as `server.room(game, key).send` does.
   * @example match.send({ type: "storm" });
   */
  send(event: unknown): void;
  /**
   * Lets that many ticks' time pass. It rejects with whatever a listener or a hook threw meanwhile.
   * @example
   * ann.sendEvent("tap");
   * await match.run(10);
   */
  run(ticks?: number): Promise<void>;
  /**
   * Lets any length of time pass, in a moment. Timers fire, and grace times and bans run out, each at its time.
   * A game that has work in every tick runs only the first 10 s of them, and those around each timer.
   * @example await match.skip(3 * 24 * 60 * 60 * 1000);
   */
  skip(ms: number): Promise<void>;
  /**
   * The server's state after one of the last 600 ticks.
   * @example expect(ann.confirmed.state).toEqual(match.stateAt(ann.confirmed.tick));
   */
  stateAt(tick: number): State;
  /**
   * The hash of the server's state after one of the last 600 ticks.
   * @example expect(ann.confirmed.hash).toBe(match.hashAt(ann.confirmed.tick));
   */
  hashAt(tick: number): number;
  /**
   * Every packet that the client was sent. State is packed in bits, so a search for its text can miss it.
   * @example const bytes = match.received(ann).reduce((sum, packet) => sum + packet.length, 0);
   */
  received(client: Client<unknown, never>): Uint8Array[];
  /**
   * Closes the client's link, and keeps it from getting another.
   * @example
   * match.drop(ann);
   * await match.run(60);
   * expect(ann.status).toBe("reconnecting");
   */
  drop(client: Client<unknown, never>): void;
  /**
   * Holds the client's packets both ways, and tells neither end.
   * @example match.stall(ann);
   */
  stall(client: Client<unknown, never>): void;
  /**
   * Lets the client's timers fire only that often (default: once a minute), as a hidden tab's do.
   * @example match.hide(ann);
   */
  hide(client: Client<unknown, never>, timerIntervalMs?: number): void;
  /**
   * Undoes `drop`, `stall` and `hide`, and changes the client's network if one is given.
   * @example match.restore(ann, { latencyMs: 200 });
   */
  restore(client: Client<unknown, never>, network?: NetworkConditions): void;
  /**
   * Moves the room to new code, as a hot reload does.
   * @example match.reload(await loadGame("./next/room.ts"));
   */
  reload(game: LoadedGame): void;
  /**
   * Ends the match.
   * @example match.close();
   */
  close(): void;
}
