import { TickworkError } from "../core/errors.ts";
import type { GameSettings } from "../core/simulation/game.ts";
import type { InputClass } from "../game/world/inputs/input-registry.ts";

/** Sorts a world's inputs into the two lanes: all held ones travel together as the client's one input. */
export class WorldInputs {
  #lanes: NonNullable<GameSettings["inputs"]> = {};
  #held: Readonly<Record<string, unknown>> = {};

  /** Takes on new code's inputs. Returns what is still held, if any input that was has gone. */
  adopt({ inputs = {} }: GameSettings): Readonly<Record<string, unknown>> | undefined {
    this.#lanes = inputs;
    const kept = Object.entries(this.#held).filter(([name]) => inputs[name] === "held");
    if (kept.length === Object.keys(this.#held).length) return undefined;
    this.#held = Object.fromEntries(kept);
    return this.#held;
  }

  route(
    input: InputClass | string,
    data: object,
  ): { readonly lane: "input" | "event"; readonly payload: unknown } {
    const name = typeof input === "string" ? input : input.schemaName;
    const lane = Object.hasOwn(this.#lanes, name) ? this.#lanes[name] : undefined;
    if (lane === "discrete") return { lane: "event", payload: [name, data] };
    if (lane === "held") {
      this.#held = { ...this.#held, [name]: structuredClone(data) };
      return { lane: "input", payload: this.#held };
    }
    throw new TickworkError(
      "bad-input",
      lane === "server"
        ? `Only the server may emit ${name}.`
        : `${name} is not an input of this world. It has: ${Object.keys(this.#lanes).join(", ")}.`,
    );
  }
}
