import { TickworkError } from "../../../core/errors.ts";
import {
  type EndOptions,
  endEffect,
  type KickOptions,
  kickEffect,
  type LockOptions,
  lockEffect,
  profileEffect,
  reportEffect,
  unlockEffect,
} from "../../../core/simulation/effect.ts";
import { wholeJson } from "../../../core/simulation/event-json.ts";
import type { Emitted } from "../../../core/simulation/frame.ts";
import { type RequestMaker, requestNumber, type TransferOptions } from "../../../core/simulation/request.ts";
import { clearTimerEffect, setTimerEffect } from "../../../core/simulation/timer.ts";
import type { RPC } from "../inputs/input-provider.ts";
import { badInput, type InputClass, type InputRegistry } from "../inputs/input-registry.ts";
import type { SeenWorld } from "./seen-world.ts";
import { plainOf } from "./signal.ts";
import type { Surroundings } from "./surroundings.ts";
import { timerName } from "./timer-name.ts";

/** A world's way out to the server. Inject it into a system. Nothing happens unless the tick succeeds. */
export class Match {
  readonly #send: (effect: Emitted) => void;
  readonly #surroundings: Surroundings;
  readonly #requests: RequestMaker;
  readonly #registry: InputRegistry;

  constructor(
    send: (effect: Emitted) => void,
    surroundings: Surroundings,
    requests: RequestMaker,
    registry: InputRegistry,
  ) {
    this.#requests = requests;
    this.#send = send;
    this.#surroundings = surroundings;
    this.#registry = registry;
  }

  /** The wall clock, in milliseconds since 1970. It never goes back. Keep it in a `float64`. */
  get now(): number {
    return this.#surroundings.now;
  }

  /**
   * Delivers a server event once, in the first tick with `now >= atMs`, whether or not anybody is connected.
   * Setting the same event with the same data again replaces it.
   * @example match.setTimer(Respawn, match.now + 5000, { slot });
   */
  setTimer<Data>(input: InputClass<Data> | string, atMs: number, data?: Partial<Data>): void {
    this.#send(setTimerEffect(timerName(this.#registry, input, data), atMs, this.now));
  }

  /** @example match.clearTimer(Respawn, { slot }); */
  clearTimer<Data>(input: InputClass<Data> | string, data?: Partial<Data>): void {
    this.#send(clearTimerEffect(timerName(this.#registry, input, data)));
  }

  /**
   * Whether a slot has a player whose link is up.
   * @example if (!match.isOnline(slot)) velocity.x[entity] = 0;
   */
  isOnline(slot: number): boolean {
    return this.#surroundings.isOnline(slot);
  }

  /**
   * The components in the world's `history`, as the sender's screen showed them when it sent this input.
   * @example const hit = physics.castRay(muzzle, aim, 100, { seen: match.seenBy(shot), exclude: shooter });
   */
  seenBy(rpc: Pick<RPC<unknown>, "meta">): SeenWorld {
    const { seenAt } = this.#surroundings;
    if (!seenAt) {
      const advice = "List the components to remember: `history: [Position]`.";
      throw new TickworkError(
        "no-history",
        `match.seenBy() needs the world to have a \`history\`. ${advice}`,
      );
    }
    if (rpc?.meta) {
      this.#surroundings.onRewind?.(rpc.meta.playerSlot, rpc.meta.behind, (rpc as RPC<unknown>).data);
      return seenAt(rpc.meta.behind);
    }
    throw new TickworkError(
      "bad-entry",
      "match.seenBy(rpc) needs one of the inputs that `collectTickRPCs` gave.",
    );
  }

  /**
   * Calls the server's `onReport` with a copy like a signal's, once the tick is durable.
   * @example match.report({ slot, gold: player.gold[slot] });
   */
  report(data: unknown): void {
    this.#send(reportEffect(data, plainOf));
  }

  /**
   * Ends the room after this tick, and calls `onMatchEnd` with a copy like a signal's. Pages get only `announce`.
   * @example match.end({ winner: slot, gold: player.gold[slot] }, { announce: { winner: slot } });
   */
  end(result?: unknown, options?: EndOptions): void {
    this.#send(endEffect(result, options, plainOf));
  }

  /**
   * Removes the player in a slot. Systems see it leave.
   * @example match.kick(slot, { reason: "You were idle for too long." });
   */
  kick(slot: number, options?: KickOptions): void {
    this.#send(kickEffect(slot, options));
  }

  /**
   * Refuses new players with `room-locked`. Spectators get in, and so do those who have a place now, even if they leave.
   * @example this.match.lock();
   */
  lock(options?: LockOptions): void {
    this.#send(lockEffect(options));
  }

  /** @example this.match.unlock(); */
  unlock(): void {
    this.#send(unlockEffect());
  }

  /**
   * Calls the config's request of an input's name once the tick is durable. The reply comes exactly once, as that input:
   * with the `id` that this returns, and either the answer's fields or `failed`.
   * @example this._player.order[slot] = this._match.request(Buy, { item: 3 });
   */
  request(reply: InputClass | string, data?: unknown): number {
    const input = this.#registry.find(reply);
    if (input && input.lane !== "server")
      throw badInput(
        `List \`${input.name}\` in \`serverEvents\`, or a player could send it in place of the reply.`,
      );
    return this.#ask(this.#requests.request(input?.name ?? (reply as string), data, plainOf));
  }

  /**
   * Replaces the profile of the player in a slot, in the same commit as this tick. `PlayerJoined` gets its fields back.
   * @example this._match.saveProfile(slot, { gold: this._player.gold[slot] });
   */
  saveProfile(slot: number, data: object): void {
    this.#send(profileEffect(slot, data && JSON.parse(wholeJson(data, "profile", plainOf))));
  }

  /**
   * Moves the player in a slot to another room. If it has to stay, `TransferFailed` comes with the `id` that this returns.
   * @example this._match.transfer(slot, { key: "cave", data: { door: 2 } });
   */
  transfer(slot: number, to: TransferOptions<object>): number {
    return this.#ask(this.#requests.transfer(slot, to, plainOf));
  }

  #ask([id, effect]: [string, Emitted]): number {
    this.#send(effect);
    return requestNumber(id);
  }
}
