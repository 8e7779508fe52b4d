import { ARRAY_OF_TYPE, type FieldArray, type InputSchema } from "../schema/schema.ts";
import { badInput, type InputClass, type InputFields, type InputRegistry } from "./input-registry.ts";

/** One input, as a system reads it. */
export interface RPC<Data> {
  readonly data: Data;
  readonly meta: {
    readonly tick: number;
    /** The sender's slot, or 255 for the server. */
    readonly playerSlot: number;
    /** In a world with a `history`: how many ticks behind the sender's screen was. */
    readonly behind?: number;
    /** The player's held inputs have stopped, as when its link drops. Each comes this once more, with all fields 0. */
    readonly isStopped?: true;
  };
}

/** Gives systems the inputs of the running tick. */
export abstract class AbstractInputProvider {
  /**
   * The inputs of one type, ordered by slot and then as sent. Only the running tick has any.
   * @example for (const { meta } of inputs.collectTickRPCs(tick, Shoot)) player.gold[meta.playerSlot]++;
   */
  abstract collectTickRPCs<Data>(tick: number, input: InputClass<Data>): readonly RPC<Data>[];
}

/** One rounded input, and who sent it. */
export interface Delivery {
  readonly input: InputSchema;
  readonly playerSlot: number;
  readonly fields: InputFields;
  readonly more?: Pick<RPC<unknown>["meta"], "behind" | "isStopped">;
}

const NONE: readonly never[] = Object.freeze([]);

/** Holds the deliveries of the running tick, and hands out copies of them. */
export class InputProvider extends AbstractInputProvider {
  readonly #registry: InputRegistry;
  readonly #byInput: ReadonlyMap<string, Delivery[]>;
  readonly #filled: Delivery[][] = [];
  #tick = 0;

  constructor(registry: InputRegistry) {
    super();
    this.#registry = registry;
    this.#byInput = new Map(registry.inputs.map(({ name }) => [name, []]));
  }

  /** Starts a tick, with no inputs. */
  begin(tick: number): void {
    this.#tick = tick;
    while (this.#filled.length > 0) (this.#filled.pop() as Delivery[]).length = 0;
  }

  /** Adds an input after all others from its slot. A held one replaces any from its slot. */
  deliver(delivery: Delivery): void {
    const list = this.#byInput.get(delivery.input.name) as Delivery[];
    if (list.length === 0) this.#filled.push(list);
    let at = list.length;
    while (at > 0 && list[at - 1].playerSlot > delivery.playerSlot) at--;
    const replaces =
      delivery.input.lane === "held" && at > 0 && list[at - 1].playerSlot === delivery.playerSlot;
    if (replaces) list[at - 1] = delivery;
    else if (at === list.length) list.push(delivery);
    else list.splice(at, 0, delivery);
  }

  collectTickRPCs<Data>(tick: number, input: InputClass<Data>): readonly RPC<Data>[] {
    if (typeof tick !== "number") throw badInput("`collectTickRPCs(tick, Input)` needs the tick first.");
    const list = this.#byInput.get(this.#registry.get(input).name) as Delivery[];
    if (list.length === 0 || tick !== this.#tick) return NONE;
    return copyAll(list, tick) as RPC<Data>[];
  }
}

function copyAll(deliveries: readonly Delivery[], tick: number): RPC<unknown>[] {
  return deliveries.map(({ input, fields, playerSlot, more }) => {
    const data: Record<string, number | readonly number[] | FieldArray> = { ...fields };
    for (const { name, type, length } of input.fields) {
      if (length !== undefined) data[name] = new ARRAY_OF_TYPE[type](fields[name] as number[]);
    }
    return { data, meta: more ? { tick, playerSlot, ...more } : { tick, playerSlot } };
  });
}
