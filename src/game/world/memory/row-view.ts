import { TickworkError } from "../../../core/errors.ts";
import type { FieldArrays } from "../entities/structs.ts";

/** The own members of a generated cursor or singleton, whose fields are accessors of its class. */
export interface RowView {
  readonly $arrays: FieldArrays;
  readonly $entity?: number;
}

/** Whether a value is a cursor or a singleton, or was spread from one. */
export function isRowView(value: unknown): value is RowView {
  return typeof value === "object" && value !== null && "$arrays" in value;
}

/** The fields of its one row. What it holds is every entity's, so it must never be copied as it is. */
export function fieldsOf(view: RowView): Record<string, number | ArrayLike<number>> {
  if (Object.getPrototypeOf(Object.getPrototypeOf(view)) === null) {
    throw new TickworkError(
      "bad-value",
      "Spreading a cursor or a singleton copies none of its fields. Pass it as it is, or name the fields.",
    );
  }
  const { $arrays, $entity = 0 } = view;
  return Object.fromEntries(Object.entries($arrays).map(([name, rows]) => [name, rows[$entity]]));
}
