import { TickworkError } from "../../../core/errors.ts";
import type { InputClass, InputRegistry } from "../inputs/input-registry.ts";

/** A world's timer is a server input with its fields, so its name holds both. Fields that are 0 are left out. */
export function timerName(registry: InputRegistry, input: InputClass | string, data: unknown): string {
  const { name, lane } = registry.get(input);
  if (lane !== "server") {
    const message = `\`${name}\` cannot be a timer, since players could send it. List it under \`serverEvents\`.`;
    throw new TickworkError("bad-timer", message);
  }
  const fields = Object.entries(registry.round(name, data)).filter(([, value]) => value !== 0);
  // Sorted, so that a timer outlives a change in the order of the fields.
  fields.sort(([a], [b]) => (a < b ? -1 : 1));
  return fields.length === 0 ? name : `${name} ${JSON.stringify(Object.fromEntries(fields))}`;
}

export function readTimerName(timer: string): [input: string, fields: Record<string, unknown>] {
  const [input, json = "{}"] = timer.split(" ");
  return [input, JSON.parse(json)];
}
