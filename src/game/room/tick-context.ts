import { copyPlain } from "../../core/codec/plain.ts";
import { TickworkError } from "../../core/errors.ts";
import { KeyedRandom } from "../../core/math/keyed-random.ts";
import {
  endEffect,
  kickEffect,
  lockEffect,
  profileEffect,
  reportEffect,
  unlockEffect,
} from "../../core/simulation/effect.ts";
import { wholeJson } from "../../core/simulation/event-json.ts";
import {
  type Emitted,
  type Entry,
  type Frame,
  mapJoinParts,
  nowOf,
  SERVER_ID,
} from "../../core/simulation/frame.ts";
import type { GameSettings, Seed } from "../../core/simulation/game.ts";
import { RequestMaker } from "../../core/simulation/request.ts";
import type { RewindListener } from "../../core/simulation/simulation.ts";
import { clearTimerEffect, setTimerEffect } from "../../core/simulation/timer.ts";
import type { PackageScope } from "../realm/package-scope.ts";
import type { Ctx, Input } from "./contract.ts";
import { type Times, withTimes } from "./tick-times.ts";

/** Makes the `ctx` of each of a room's ticks, and collects what it emits. */
export class TickContexts {
  readsOnline = false;
  /** Whether the last tick read anything that would be different in the next. */
  hasReadTime = false;
  /** Set in a room that has a `history`. */
  seenAt: ((tick: number, behind: number | undefined) => unknown) | undefined;
  onRewind: RewindListener | undefined;
  readonly #seed: Seed;
  readonly #packages: PackageScope | undefined;
  readonly #random: KeyedRandom;
  readonly #requests: RequestMaker;
  readonly #settings: Pick<GameSettings, "tickRate" | "sync">;
  /** The events of the tick that is running. A `ctx` whose list this is not has expired. */
  #emitted: Emitted[] | undefined;

  constructor(seed: Seed, settings: Pick<GameSettings, "tickRate" | "sync">, packages?: PackageScope) {
    this.#seed = seed;
    this.#packages = packages;
    this.#random = new KeyedRandom(seed);
    this.#requests = new RequestMaker(seed);
    this.#settings = settings;
  }

  /** A `ctx` that adds to `emitted`, and works until `close` or the next `open`. Its methods can be destructured. */
  open(frame: Frame, emitted: Emitted[]): Ctx {
    const { tick, facts } = frame;
    const dt = 1 / this.#settings.tickRate;
    this.#emitted = emitted;
    this.#random.seek(tick);
    this.#requests.beginTick(tick);
    this.#packages?.enter(this.#seed, tick, frame, this.#settings.tickRate);
    this.hasReadTime = false;
    const ctx: Omit<Ctx, keyof Times> = {
      dt,
      setTimer: (name, atMs) => this.#effect(emitted, "setTimer", setTimerEffect(name, atMs, nowOf(frame))),
      clearTimer: (name) => this.#effect(emitted, "clearTimer", clearTimerEffect(name)),
      isOnline: (id) => {
        this.#checkOpen(emitted, "isOnline");
        this.readsOnline = true;
        return facts?.online?.has(id) ?? true;
      },
      seenBy: (entry) => this.#seenBy(emitted, tick, entry) as never,
      random: () => {
        this.#checkOpen(emitted, "random");
        this.hasReadTime = true;
        return this.#random.next();
      },
      emit: (event) => {
        this.#checkOpen(emitted, "emit");
        emitted.push({ json: wholeJson(event, "event") });
      },
      emitTo: (to, event) => {
        this.#checkOpen(emitted, "emitTo");
        this.#checkRecipient(to);
        emitted.push({ json: wholeJson(event, "event"), to });
      },
      report: (data) => this.#effect(emitted, "report", reportEffect(data)),
      end: (result, options) => this.#effect(emitted, "end", endEffect(result, options)),
      kick: (id, options) => this.#effect(emitted, "kick", kickEffect(id, options)),
      lock: (options) => this.#effect(emitted, "lock", lockEffect(options)),
      unlock: () => this.#effect(emitted, "unlock", unlockEffect()),
      saveProfile: (id, data) => this.#effect(emitted, "saveProfile", profileEffect(id, data)),
      request: (name, data) => this.#ask(emitted, "request", this.#requests.request(name, data)),
      transfer: (id, to) => this.#ask(emitted, "transfer", this.#requests.transfer(id, to)),
    };
    return withTimes(ctx, this, frame);
  }

  close(): void {
    this.#emitted = undefined;
    if (this.#packages?.wasRead) this.hasReadTime = true;
    this.#packages?.leave();
  }

  #seenBy(emitted: Emitted[], tick: number, entry: Parameters<Ctx["seenBy"]>[0]): unknown {
    this.#checkOpen(emitted, "seenBy");
    if (!this.seenAt) {
      const advice = "Say what to remember of each tick: `history: (state) => state.targets`.";
      throw new TickworkError("no-history", `ctx.seenBy() needs the room to have a \`history\`. ${advice}`);
    }
    if (typeof entry?.kind === "string") {
      const { from, behind, data } = entry as Extract<Input, { kind: "event" }>;
      this.onRewind?.(from, behind, data);
      return this.seenAt(tick, behind);
    }
    throw new TickworkError(
      "bad-entry",
      "ctx.seenBy(entry) needs one of the tick's `inputs`, and not its `data` or `from`.",
    );
  }

  #effect(emitted: Emitted[], method: string, effect: Emitted): void {
    this.#checkOpen(emitted, method);
    emitted.push(effect);
  }

  #ask(emitted: Emitted[], method: string, [id, effect]: [string, Emitted]): string {
    this.#effect(emitted, method, effect);
    return id;
  }

  #checkOpen(emitted: Emitted[], method: string): void {
    if (this.#emitted === emitted) return;
    const message = `ctx.${method}() was called after its tick had ended. Use the ctx that each tick is given.`;
    throw new TickworkError("stale-ctx", message);
  }

  #checkRecipient(to: unknown): void {
    if (this.#settings.sync === "rollback") {
      throw new TickworkError(
        "bad-emit",
        'ctx.emitTo() cannot keep an event private under rollback, where every client runs the tick. Set `sync: "state"`, or use ctx.emit().',
      );
    }
    if (typeof to !== "string" || to === SERVER_ID) {
      throw new TickworkError(
        "bad-emit",
        `ctx.emitTo(id, event) needs a peer's id first; it got ${to === null || to === SERVER_ID ? to : typeof to}.`,
      );
    }
  }
}

/** An entry as game code sees it. Its payload is a copy, so the log cannot be changed through it. */
export function toInput(entry: Entry): Input {
  if (entry.kind === "closing") return { kind: "closing" };
  if (entry.kind === "timer") return { kind: "timer", name: entry.name };
  if (entry.kind === "join") return { kind: "join", id: entry.id, ...mapJoinParts(entry, copyPlain) };
  if (entry.kind === "reply") {
    const { request: id, name, data, error } = entry;
    return { kind: "reply", id, name, ...(error === undefined ? { data: copyPlain(data) } : { error }) };
  }
  if (entry.kind === "leave") return { kind: "leave", id: entry.id, reason: entry.reason };
  const input = { kind: entry.kind, from: entry.id, data: copyPlain(entry.data) };
  return entry.behind === undefined ? input : { ...input, behind: entry.behind };
}
