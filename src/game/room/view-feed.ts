import type { BitWriter } from "../../core/codec/bit-writer.ts";
import { isNode, type Tree } from "../../core/codec/tree.ts";
import type { TreeCapture } from "../../core/codec/tree-capture.ts";
import { TreeChain } from "../../core/codec/tree-chain.ts";
import { areTreesEqual, fingerprintOf } from "../../core/codec/tree-equality.ts";
import { TickworkError } from "../../core/errors.ts";
import { type Branch, ChainPool, LEFT } from "../../core/simulation/chain-pool.ts";
import { SERVER_ID } from "../../core/simulation/reserved-ids.ts";
import { type FeedUpdate, NO_CHANGE, type StateFeed } from "../../core/simulation/simulation.ts";
import { checkReturned } from "./check-returned.ts";
import { RowChain, RowKit } from "./crowd/row-chain.ts";
import { RowPool } from "./crowd/row-pool.ts";
import { Table, tableOfView, thingKeysOf } from "./crowd/table.ts";
import { FrozenCopy } from "./frozen-copy.ts";
import { RoomInterest } from "./interest/room-interest.ts";
import type { RoomDefinition } from "./room-definition.ts";
import type { RoomState } from "./room-state.ts";

const WRITE_TO_FROZEN = /read.only|not extensible|Cannot (delete|remove)/;

/** A smaller state is always shown as a frozen copy, which stops a write where it happens. */
const MIN_LENT_BYTES = 16_384;

/** Where each viewer stands once its view has been read. */
interface Reading {
  readonly branches: readonly Branch<TreeChain, Tree>[];
  readonly rowChains: Map<string, RowChain>;
  /** Of the other views that hold many things. */
  readonly thingKeys: Map<string, readonly unknown[]>;
  readonly faults: Map<string, unknown>;
}

/**
 * The feed of a room with `view` or `interest`. Each viewer's bytes are written from the values of its own views: by
 * a `RowChain` if many things come and go in them, and otherwise by a chain that equal views share.
 */
export class ViewFeed implements StateFeed {
  readonly #pool: ChainPool<TreeChain, Tree>;
  readonly #frozenCopy = new FrozenCopy();
  readonly #interest: RoomInterest | undefined;
  /** Made for the first view that needs it. */
  #rowKit: RowKit | undefined;
  #rowChains = new Map<string, RowChain>();
  #thingKeys: Reading["thingKeys"] = new Map();
  #hasBeenWrittenTo = false;

  constructor(
    private readonly state: RoomState,
    private readonly definition: RoomDefinition,
    private readonly capture: TreeCapture,
    private readonly writer: BitWriter,
  ) {
    this.#interest = definition.interest && new RoomInterest(definition.interest);
    this.#pool = new ChainPool({
      newChain: () => new TreeChain(writer, definition.precision.quantizer),
      areEqual: areTreesEqual,
      fingerprintOf,
      // The capture only lends its numbers.
      keep: ({ root, numbers }) => ({ root, numbers: numbers.slice(0, root.count) }),
      beforeMerge: (chain) => chain.forgetStrings(),
    });
  }

  advance(tick: number, viewers: readonly string[], mayOmit = false): FeedUpdate {
    this.#interest?.refresh(this.state);
    this.#rowKit?.pool.turn();
    this.#rowKit?.arena.turn();
    const { branches, rowChains, thingKeys, faults } =
      this.#tryReadLent(tick, viewers) ??
      this.#read(this.#frozenCopy.of(this.state), tick, viewers, this.#frozenCopy);
    if (this.#interest?.fault) faults.set(SERVER_ID, this.#interest.fault);
    const deltas = new Map<string, Uint8Array | undefined>();
    for (const { chain, view, viewers: members } of branches) {
      if (view === undefined) continue;
      const delta = mayOmit && chain.isAt(view) ? NO_CHANGE : chain.advance(view);
      for (const viewer of members) deltas.set(viewer, delta);
    }
    this.#rowChains = rowChains;
    this.#thingKeys = thingKeys;
    this.#rowKit?.pool.encode();
    for (const [viewer, chain] of rowChains) deltas.set(viewer, chain.write(mayOmit));
    // A snapshot makes a chain forget its strings.
    const snapshot = (viewer: string): Uint8Array | undefined =>
      deltas.has(viewer) ? (rowChains.get(viewer) ?? this.#pool.detach(viewer))?.snapshot() : undefined;
    return {
      delta: (viewer) => deltas.get(viewer) ?? snapshot(viewer),
      snapshot,
      faults,
      arena: this.#rowKit?.arena,
    };
  }

  /**
   * To check a large state afterwards costs far less than to freeze a copy. If game code has changed it, all that was
   * read is dropped, and this room's is frozen from then on.
   */
  #tryReadLent(tick: number, viewers: readonly string[]): Reading | undefined {
    const { state } = this;
    const [node] = state.root.items;
    if (this.#hasBeenWrittenTo || !isNode(node) || node.bytes < MIN_LENT_BYTES) return undefined;
    const lent = state.lend();
    const reading = this.#read(lent, tick, viewers);
    try {
      if (state.takeBack(lent)) return reading;
    } catch {
      // It is no longer plain data.
    }
    this.#hasBeenWrittenTo = true;
    this.#rowKit?.pool.clear();
    return undefined;
  }

  /** `copy` is what made `shown`, if that is a copy. */
  #read(shown: unknown, tick: number, viewers: readonly string[], copy?: FrozenCopy): Reading {
    const rowChains = new Map<string, RowChain>();
    const thingKeys: Reading["thingKeys"] = new Map();
    const faults = new Map<string, unknown>();
    this.#interest?.show(shown);
    const branches = this.#pool.regroup(
      tick,
      this.#interest?.inOrderOfPlace(viewers) ?? viewers,
      (viewer, chain) => {
        try {
          const view = copy
            ? copy.guard(() => this.#view(shown, viewer, tick))
            : this.#view(shown, viewer, tick);
          const rowChain = this.#planRows(viewer, view, thingKeys);
          if (rowChain === undefined)
            return this.definition.precision.round(this.capture.read(view, "view", chain.root));
          rowChains.set(viewer, rowChain);
          return LEFT;
        } catch (thrown) {
          faults.set(viewer, explained(thrown));
          return undefined;
        }
      },
    );
    return { branches, rowChains, thingKeys, faults };
  }

  #view(shown: unknown, viewer: string, tick: number): unknown {
    // Without `init` there is no state until a tick has worked, and `view` is not written for that.
    if (shown === undefined) return undefined;
    const { room } = this.definition;
    const interest = this.#interest;
    if (room.view === undefined) return interest?.tableFor(viewer);
    const view = room.view(interest ? interest.stateFor(viewer) : shown, viewer, tick);
    return checkReturned(view, "view", "Return null to show nothing.");
  }

  /** The chain for a view of many things, once any has come or gone. Until then others are likely to have the same view. */
  #planRows(viewer: string, view: unknown, thingKeys: Reading["thingKeys"]): RowChain | undefined {
    const known = this.#rowChains.get(viewer);
    const table = view instanceof Table ? view : tableOfView(view, known?.sent);
    if (table === undefined) return undefined;
    if (known === undefined && table !== view) {
      const keys = thingKeysOf(table);
      const old = this.#thingKeys.get(viewer) ?? keys;
      thingKeys.set(viewer, keys);
      if (keys.length === old.length && keys.every((key, index) => key === old[index])) return undefined;
    }
    const { quantizer, rule } = this.definition.precision;
    this.#rowKit ??= new RowKit(new RowPool(this.capture, quantizer), this.writer, rule);
    const chain = known ?? new RowChain(this.#rowKit);
    try {
      chain.plan(table);
    } catch (thrown) {
      // This throws it again, with the whole path.
      if (table !== view) this.capture.read(view, "view");
      throw thrown;
    }
    // Each row is within the limits, but the whole may not be. What `interest` picks from the state always is.
    if (table !== view && (chain.plannedBytes > this.capture.maxBytes || this.#rowKit.pool.hasDeepRows))
      this.capture.read(view, "view");
    return chain;
  }
}

function explained(thrown: unknown): unknown {
  if (!(thrown instanceof TypeError && WRITE_TO_FROZEN.test(thrown.message))) return thrown;
  const fix = "Build a new value instead, with `{ ...state }`, `map` or `toSorted`.";
  const error = new TickworkError(
    "view-changes-state",
    `\`view\` may not change the state, nor may \`interest.center\`. ${fix} (${thrown.message})`,
    {
      cause: thrown,
    },
  );
  error.stack = thrown.stack?.replace(/^.*/, () => `${error.name}: ${error.message}`);
  return error;
}
