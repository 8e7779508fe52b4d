import { messageOf, TickworkError } from "../../core/errors.ts";
import type { EventQueue, KinematicCharacterController, Rapier, World } from "./rapier.ts";
import type { WasmInstance } from "./wasm-instance.ts";

/** A world that panicked cannot be freed. After this many, the instance that holds them is replaced. */
const MAX_WRECKS = 16;

/** A Rapier world in WebAssembly memory, and what goes with it. */
export interface Live {
  readonly world: World;
  readonly events: EventQueue;
  character?: KinematicCharacterController;
}

/** The place of one Rapier world. It is empty, live, parked as a snapshot until it is next used, or lost. */
export class WorldSlot {
  live: Live | undefined;
  parked: Uint8Array | undefined;
  isLost = false;
}

/** One Rapier, shared by any number of worlds, none of which can harm another. */
export class RapierRuntime {
  readonly rapier: Rapier;
  readonly #instance: WasmInstance | undefined;
  readonly #occupied = new Set<WorldSlot>();
  readonly #backstop = new FinalizationRegistry<WorldSlot>((slot) => this.park(slot, undefined));
  /** Still set after a call that a watchdog cut off, since that runs no `catch` or `finally`. */
  #inUse: WorldSlot | undefined;
  #mustMove = false;
  #wrecks = 0;

  /** Without its `instance`, a Rapier is not mended after a fault: the faulty world is only given up. */
  constructor(rapier: Rapier, instance: WasmInstance | undefined) {
    this.rapier = rapier;
    this.#instance = instance;
  }

  /** The size of the WebAssembly memory, and the worlds in it. */
  get usage(): { readonly memoryBytes: number | undefined; readonly worlds: number } {
    return { memoryBytes: this.#instance?.memoryBytes, worlds: this.#occupied.size };
  }

  /** A slot that is emptied when `owner` is collected, should nobody have done so. */
  newWorldSlot(owner: object): WorldSlot {
    const slot = new WorldSlot();
    this.#backstop.register(owner, slot);
    return slot;
  }

  /** Calls Rapier. `work` must not run game code or call `use`: whatever it throws is taken for a panic. */
  use<Result>(slot: WorldSlot, work: (live: Live) => Result): Result {
    this.mend();
    if (slot.isLost) throw panic("it had already failed in this tick");
    this.#inUse = slot;
    try {
      const result = work(slot.live ?? this.#open(slot));
      this.#inUse = undefined;
      return result;
    } catch (cause) {
      // A stack overflow can strike anywhere, as a watchdog can, and is mended in the same way.
      if (cause instanceof RangeError) throw cause;
      this.#inUse = undefined;
      this.#instance?.resetStack();
      this.#wreck(slot);
      if (++this.#wrecks >= MAX_WRECKS) this.#mustMove = true;
      throw panic(messageOf(cause), { cause });
    }
  }

  /** Frees a slot's world, and leaves a snapshot or nothing in its place. */
  park(slot: WorldSlot, snapshot: Uint8Array | undefined): void {
    this.mend();
    if (slot.live) {
      this.use(slot, ({ world, events }) => {
        events.free();
        world.free();
      });
    }
    this.#vacate(slot, snapshot);
    slot.isLost = false;
  }

  /** Deals with a call that was cut off, or with too many wrecks. */
  mend(): void {
    if (this.#inUse !== undefined) {
      this.#mustMove = true;
      this.#wreck(this.#inUse);
      this.#inUse = undefined;
    }
    if (this.#mustMove) this.#moveAll();
  }

  /** Parks every world and replaces the instance. If this is cut off too, the next call goes on with it. */
  #moveAll(): void {
    const instance = this.#instance;
    if (instance) {
      instance.resetStack();
      instance.resetAllocator();
      for (const slot of this.#occupied) this.#vacate(slot, slot.live?.world.takeSnapshot() ?? slot.parked);
      instance.replace(this.rapier);
    }
    this.#wrecks = 0;
    this.#mustMove = false;
  }

  #open(slot: WorldSlot): Live {
    const { World, EventQueue, SerializationPipeline } = this.rapier;
    let world: World;
    if (slot.parked) {
      // `World.restoreSnapshot` would leave both of these to a finalizer.
      const pipeline = new SerializationPipeline();
      const parts = pipeline.raw.deserializeAll(slot.parked);
      pipeline.free();
      if (!parts) throw new Error("its snapshot is damaged");
      world = World.fromRaw(parts);
      parts.free();
    } else {
      world = new World({ x: 0, y: 0, z: 0 });
    }
    this.#occupied.add(slot);
    slot.live = { world, events: new EventQueue(true) };
    slot.parked = undefined;
    return slot.live;
  }

  #wreck(slot: WorldSlot): void {
    slot.isLost = true;
    this.#vacate(slot, undefined);
  }

  #vacate(slot: WorldSlot, snapshot: Uint8Array | undefined): void {
    slot.parked = snapshot;
    slot.live = undefined;
    this.#occupied.delete(slot);
  }
}

function panic(reason: string, options?: ErrorOptions): TickworkError {
  return new TickworkError(
    "physics-panic",
    `Rapier failed (${reason}), so this tick is undone. Look for enormous sizes, speeds or positions, and for degenerate meshes.`,
    options,
  );
}
