import { TickworkError } from "../../../core/errors.ts";
import { SERVER_ID } from "../../../core/simulation/frame.ts";
import { suggestName } from "../../../core/simulation/nearest-name.ts";
import { encodeString } from "../memory/byte-strings.ts";
import { ARRAY_OF_TYPE, type FieldSchema, type InputSchema, type SchemaNamed } from "../schema/schema.ts";

/** A generated input class. Its instance type is the input's data. */
export interface InputClass<Data = unknown> extends SchemaNamed {
  readonly lane: InputSchema["lane"];
  readonly prototype: Data;
}

/** An input's fields as they travel: finite numbers, and plain arrays of them. */
export type InputFields = Readonly<Record<string, number | readonly number[]>>;

const LONGEST_QUOTED_NAME = 64;

/** A world's inputs, and the rules for what may be sent as one. */
export class InputRegistry {
  readonly #inputs: ReadonlyMap<string, InputSchema>;

  constructor(readonly inputs: readonly InputSchema[]) {
    this.#inputs = new Map(inputs.map((input) => [input.name, input]));
  }

  /** @internal The input with this class or name, if there is one. */
  find(input: InputClass | string): InputSchema | undefined {
    return this.#inputs.get(typeof input === "string" ? input : input?.schemaName);
  }

  /** @internal The input with this class or name; throws `"bad-input"` if there is none. */
  get(input: InputClass | string): InputSchema {
    const found = this.find(input);
    if (found !== undefined) return found;
    const name = shorten(typeof input === "string" ? input : String(input?.schemaName));
    throw badInput(
      `\`${name}\` is not an input of this world. ${suggestName(name, [...this.#inputs.keys()])}`,
    );
  }

  /** @internal Every field of an input, rounded to its type. Missing fields, NaN and infinities become 0. */
  round(input: InputClass | string, data: unknown = {}): InputFields {
    const { name, fields } = this.get(input);
    const given = asRecord(data ?? {}, `The data of \`${name}\` must be an object of its fields.`);
    const rounded: Record<string, number | number[]> = {};
    for (const field of fields) rounded[field.name] = roundField(name, field, given[field.name]);
    for (const key of Object.keys(given)) {
      if (Object.hasOwn(rounded, key)) continue;
      const advice = suggestName(shorten(key), Object.keys(rounded));
      throw badInput(`\`${name}\` has no field \`${shorten(key)}\`. ${advice}`);
    }
    return rounded;
  }

  /**
   * @internal An input's fields, from whichever facts share their names; text fills a byte array. `undefined` if it is not
   * declared.
   */
  fromFacts(name: string, facts: unknown): InputFields | undefined {
    const fields = this.find(name)?.fields.map(({ name: field, length }) => {
      const fact: unknown = Object(facts)[field];
      return [field, typeof fact === "string" && length !== undefined ? encodeString(fact, length) : fact];
    });
    return fields && this.round(name, Object.fromEntries(fields));
  }

  /** @internal The form in which a sender's payload enters the log; see `Game.validateInput`. */
  validateInput(lane: "event" | "input", id: string, data: unknown): unknown {
    return lane === "event" ? this.#validateEvent(id, data) : this.#validateHeld(data);
  }

  #validateEvent(id: string, event: unknown): [string, InputFields] {
    if (!Array.isArray(event) || typeof event[0] !== "string" || event.length > 2) {
      throw badInput("A world takes inputs, not free-form events. Send them with `addRPC(Input, data)`.");
    }
    const { name, lane } = this.get(event[0]);
    if (lane === "held") throw badInput(`\`${name}\` is a held input, so it cannot be sent as an event.`);
    if (lane === "server" && id !== SERVER_ID) throw badInput(`Only the server may emit \`${name}\`.`);
    return [name, this.round(name, event[1])];
  }

  #validateHeld(data: unknown): Record<string, InputFields> {
    const given = asRecord(
      data,
      "A world takes inputs, not free-form commands. Send them with `addRPC(Input, data)`.",
    );
    const held: Record<string, InputFields> = {};
    for (const name of Object.keys(given).sort()) {
      if (this.get(name).lane !== "held") throw badInput(`\`${name}\` is not listed in \`heldInputs\`.`);
      held[name] = this.round(name, given[name]);
    }
    return held;
  }
}

/** What is thrown for an input that may not enter a world. */
export function badInput(message: string): TickworkError<"bad-input"> {
  return new TickworkError("bad-input", message);
}

function roundField(input: string, field: FieldSchema, value: unknown): number | number[] {
  if (field.length === undefined) return roundNumber(input, field, value);
  const elements = (value ?? []) as ArrayLike<unknown>;
  if (!(Array.isArray(elements) || ArrayBuffer.isView(elements)) || !(elements.length <= field.length)) {
    throw badInput(`\`${input}.${field.name}\` must be a list of at most ${field.length} numbers.`);
  }
  return Array.from({ length: field.length }, (_, at) => roundNumber(input, field, elements[at]));
}

function roundNumber(input: string, { name, type }: FieldSchema, value: unknown): number {
  // JSON has turned NaN and the infinities into null.
  const number = typeof value === "boolean" ? Number(value) : (value ?? 0);
  if (typeof number !== "number") throw badInput(`\`${input}.${name}\` must hold numbers only.`);
  if (type === "float32" || type === "float64") {
    const rounded = type === "float32" ? Math.fround(number) : number;
    // Adding 0 turns -0, which JSON would lose, into 0.
    return Number.isFinite(rounded) ? rounded + 0 : 0;
  }
  const spareBits = 32 - 8 * ARRAY_OF_TYPE[type].BYTES_PER_ELEMENT;
  return type.startsWith("u") ? (number << spareBits) >>> spareBits : (number << spareBits) >> spareBits;
}

function asRecord(value: unknown, complaint: string): Readonly<Record<string, unknown>> {
  if (typeof value !== "object" || value === null || Array.isArray(value)) throw badInput(complaint);
  return value as Record<string, unknown>;
}

/** Names come from clients, and the search for the nearest takes time by their length. */
function shorten(name: string): string {
  return name.slice(0, LONGEST_QUOTED_NAME);
}
