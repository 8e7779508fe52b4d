import type { KindTable } from "../../core/codec/kind-table.ts";
import { describeDifference } from "../../core/codec/plain.ts";
import { hashPlain } from "../../core/codec/plain-hash.ts";
import { toSavedText } from "../../core/codec/saved-text.ts";
import type { Tree } from "../../core/codec/tree.ts";
import { askFollowRule } from "../../core/simulation/follow-rule.ts";
import {
  type Emitted,
  type Entry,
  type Frame,
  hasJoinData,
  type JoinParts,
  mapJoinParts,
} from "../../core/simulation/frame.ts";
import type { Seed } from "../../core/simulation/game.ts";
import { listingJson } from "../../core/simulation/listing.ts";
import type {
  RewindListener,
  Simulation,
  StateFeed,
  StateSource,
  Vet,
} from "../../core/simulation/simulation.ts";
import type { History } from "../history/history.ts";
import type { PackageScope } from "../realm/package-scope.ts";
import { checkReturned } from "./check-returned.ts";
import type { Input } from "./contract.ts";
import { FrozenCopy } from "./frozen-copy.ts";
import { ReadTracker } from "./read-tracker.ts";
import type { RoomDefinition } from "./room-definition.ts";
import type { HistoryRecorder } from "./room-history.ts";
import { RoomReplica } from "./room-replica.ts";
import { RoomState, type Workspace } from "./room-state.ts";
import { sharedCopy } from "./shared-copy.ts";
import { TickContexts, toInput } from "./tick-context.ts";

/** What all the rooms of one game share. */
export interface RoomKit extends Workspace {
  readonly definition: RoomDefinition;
  readonly kinds: KindTable;
  readonly recorder: HistoryRecorder | undefined;
  readonly packages: PackageScope;
  readonly viewReadsTick: boolean;
  openFeed(state: RoomState): StateFeed;
}

/** One running room. */
export class RoomSimulation implements Simulation {
  readonly listing: Simulation["listing"];
  readonly openFollowRule: Simulation["openFollowRule"];
  isAtRest = false;
  readonly #kit: RoomKit;
  readonly #state: RoomState;
  readonly #contexts: TickContexts;
  #history: History<Tree> | undefined;
  /** Whether the history has the state as it stands. It has not where no tick made that state. */
  #isRemembered: boolean;
  /** The history as the running tick has it. */
  #before: History<Tree> | undefined;
  #shown: unknown;
  #isShownCurrent = false;

  /** Checks and copies `first`. */
  constructor(kit: RoomKit, seed: Seed, first: unknown, history = kit.recorder?.empty) {
    this.#kit = kit;
    this.#state = new RoomState(kit);
    this.#contexts = new TickContexts(seed, kit.definition.settings, kit.packages);
    if (kit.definition.room.listing) this.listing = this.#openListing();
    if (kit.definition.room.mayFollow) this.openFollowRule = this.#followRule();
    this.#history = history;
    this.#isRemembered = history?.newest !== undefined;
    if (kit.recorder) this.#contexts.seenAt = (tick, behind) => this.#seenAt(tick, behind);
    this.#commit(first);
  }

  /**
   * A copy that later ticks leave alone, and that shares its unchanged parts with the one before.
   * It is made when it is first read, at the cost of a walk.
   */
  get state(): unknown {
    if (!this.#isShownCurrent) this.#shown = sharedCopy(this.#state, this.#shown);
    this.#isShownCurrent = true;
    return this.#shown;
  }

  hash(): number {
    return hashPlain(this.#state.value);
  }

  get readsOnline(): boolean {
    return this.#contexts.readsOnline;
  }

  get unrest(): Simulation["unrest"] {
    if (this.isAtRest) return undefined;
    return this.#kit.viewReadsTick ? "view" : this.#contexts.hasReadTime ? "time" : "state";
  }

  step(frame: Frame, _isUnproven?: boolean, vet?: Vet): readonly Emitted[] {
    const emitted: Emitted[] = [];
    if (frame.skipped) return emitted;
    const value = this.#run(frame, emitted);
    if (emitted.length > 0) vet?.(frame, emitted);
    const history = this.#historyWith(frame.tick, value);
    this.#commit(value, !this.#contexts.hasReadTime && !this.#kit.viewReadsTick);
    this.#history = history;
    this.#isRemembered = true;
    return emitted;
  }

  rehearse(frame: Frame, vet?: Vet): void {
    if (frame.skipped) return;
    const emitted: Emitted[] = [];
    const value = this.#run(frame, emitted);
    this.#historyWith(frame.tick, value);
    this.#state.check(value);
    vet?.(frame, emitted);
  }

  wouldRest(frame: Frame): boolean {
    // A history would lack the moment at which the state stopped.
    if (this.#history || this.#kit.viewReadsTick) return false;
    const emitted: Emitted[] = [];
    try {
      const value = this.#run(frame, emitted);
      return emitted.length === 0 && !this.#contexts.hasReadTime && this.#state.takeBack(value);
    } catch {
      return false;
    }
  }

  redactJoins(frame: Frame): Frame {
    const trackers = new Map<Entry, JoinParts>(
      frame.entries
        .filter(hasJoinData)
        .map((join) => [join, mapJoinParts(join, (part) => new ReadTracker(part))]),
    );
    const partsOf = (join: Entry, which: "lent" | "read"): JoinParts =>
      mapJoinParts(trackers.get(join) ?? {}, (tracker) => (tracker as ReadTracker)[which]);
    const tracked = (entry: Entry): Input =>
      hasJoinData(entry) ? { ...entry, ...partsOf(entry, "lent") } : toInput(entry);
    try {
      this.#state.check(this.#run(frame, [], tracked));
    } catch {
      // The tick throws in earnest too, or has used the data in a way that no proxy allows.
      return frame;
    }
    const redact = (entry: Entry): Entry =>
      hasJoinData(entry) ? { ...entry, ...partsOf(entry, "read") } : entry;
    return { ...frame, entries: frame.entries.map(redact) };
  }

  /** Lines of UTF-8: the state, and then its history. Empty for a room that has no state yet. */
  save(): Uint8Array {
    const { value } = this.#state;
    const moments = (this.#history && this.#kit.recorder?.save(this.#history)) ?? [];
    return new TextEncoder().encode(
      value === undefined ? "" : [toSavedText(this.#state, "state", value), ...moments].join("\n"),
    );
  }

  overwrite(source: StateSource): void {
    this.#commit(RoomSimulation.#trueStateOf(source));
    // A replica has no history, so a prediction keeps its own, of the confirmed states that it has started from.
    const isTwin = source instanceof RoomSimulation;
    if (isTwin) this.#history = source.#history;
    this.#isRemembered = isTwin && source.#isRemembered;
  }

  openFeed(): StateFeed {
    return this.#kit.openFeed(this.#state);
  }

  watchRewinds(listener: RewindListener): void {
    this.#contexts.onRewind = listener;
  }

  recall(tick: number, behind: number): unknown {
    this.#openHistory(tick);
    return this.#seenAt(tick, behind);
  }

  slotOf(): undefined {
    return undefined;
  }

  dispose(): void {
    // Plain data needs no freeing.
  }

  describeDifference(other: StateSource): string | undefined {
    return describeDifference(this.#state.value, RoomSimulation.#trueStateOf(other), "state");
  }

  /** A renderer may have sorted or changed the `state` that it was given. */
  static #trueStateOf(source: StateSource): unknown {
    if (source instanceof RoomSimulation) return source.#state.value;
    return source instanceof RoomReplica ? source.copy() : source.state;
  }

  #openListing(): () => string | undefined {
    const copy = new FrozenCopy();
    const { room } = this.#kit.definition;
    return () => {
      const state = copy.of(this.#state);
      // Without `init` there is no state until a tick has worked.
      return state === undefined ? undefined : listingJson(copy.guard(() => room.listing?.(state)));
    };
  }

  #followRule(): Simulation["openFollowRule"] {
    const copy = new FrozenCopy();
    const { room } = this.#kit.definition;
    return () => {
      const state = copy.of(this.#state);
      return (spectator, id) =>
        copy.guard(() => askFollowRule((...given) => room.mayFollow?.(...given), state, spectator, id));
    };
  }

  #openHistory(tick: number): void {
    this.#before = this.#history;
    if (!this.#isRemembered && this.#history && this.#state.value !== undefined)
      this.#before = this.#historyWith(tick - 1, this.#state.lend());
  }

  #run(frame: Frame, emitted: Emitted[], inputOf = toInput): unknown {
    this.#openHistory(frame.tick);
    try {
      return this.#tick(frame, emitted, inputOf);
    } catch (thrown) {
      // An earlier tick may have frozen what this one writes to. On a copy it would have worked.
      if (!(thrown instanceof TypeError && this.#state.hasFrozenParts())) throw thrown;
      emitted.length = 0;
      return this.#tick(frame, emitted, inputOf);
    }
  }

  #tick(frame: Frame, emitted: Emitted[], inputOf: typeof toInput): unknown {
    const ctx = this.#contexts.open(frame, emitted);
    try {
      const inputs = frame.entries.filter((entry) => entry.kind !== "leave" || !entry.isSilent).map(inputOf);
      const result = this.#kit.definition.room.tick(this.#state.lend(), inputs, ctx);
      return checkReturned(result, "tick", "End it with `return state`.");
    } finally {
      this.#contexts.close();
    }
  }

  #historyWith(tick: number, state: unknown): History<Tree> | undefined {
    return this.#before && this.#kit.recorder?.record(this.#before, tick, state);
  }

  #seenAt(tick: number, behind: number | undefined): unknown {
    // Without `init`, nothing comes before the first tick.
    if (this.#before?.newest === undefined) return undefined;
    const span = this.#before.spanAt(tick, behind);
    if (!span.isSettled) this.#contexts.hasReadTime = true;
    return this.#kit.recorder?.blend(span);
  }

  #commit(value: unknown, mayRest = false): void {
    this.isAtRest = this.#state.commit(value, mayRest);
    this.#isShownCurrent = false;
  }
}
