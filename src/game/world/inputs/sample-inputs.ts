import type { FieldSchema } from "../schema/schema.ts";
import type { InputRegistry } from "./input-registry.ts";

/**
 * Something that a player may send, drawn from `random`, for scripts that exercise a world.
 * `undefined` if players can send nothing.
 */
export function randomEntry(
  { registry }: { readonly registry: InputRegistry },
  random: () => number,
): { lane: "event" | "input"; data: unknown } | undefined {
  const inputs = registry.inputs.filter(({ lane }) => lane !== "server");
  if (inputs.length === 0) return undefined;
  const { name, lane, fields } = inputs[Math.floor(random() * inputs.length)];
  // Mostly the small values of sticks, buttons and choices; now and then a coordinate.
  const number = ({ type }: FieldSchema): number => {
    const reach = random() < 0.8 ? 1 : 1000;
    if (type.startsWith("float")) return (random() * 2 - 1) * reach;
    return Math.round((type.startsWith("u") ? random() * 3 : random() * 2 - 1) * reach);
  };
  const value = (field: FieldSchema): unknown =>
    field.length === undefined ? number(field) : Array.from({ length: field.length }, () => number(field));
  const data = registry.round(name, Object.fromEntries(fields.map((field) => [field.name, value(field)])));
  return lane === "held" ? { lane: "input", data: { [name]: data } } : { lane: "event", data: [name, data] };
}
