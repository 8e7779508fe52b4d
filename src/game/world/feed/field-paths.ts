import { suggestName } from "../../../core/simulation/nearest-name.ts";
import { badGame } from "../../../core/simulation/settings.ts";
import type { Column } from "../memory/layout.ts";

/** The one of `choices` that a setting names as `Struct.field`. `wanted` says what they are, for a message. */
export function readFieldPath(
  path: unknown,
  setting: string,
  choices: readonly Column[],
  wanted: string,
): Column {
  const column = choices.find((choice) => choice.path === path);
  if (column !== undefined) return column;
  const paths = choices.map((choice) => choice.path);
  const given = typeof path === "string" ? `"${path}"` : `of type ${typeof path}`;
  throw badGame(
    `\`${setting}\` has a path ${given}, which does not name ${wanted}. ${suggestName(String(path), paths)}`,
  );
}
