import { type Members, readPrecision } from "../../../core/simulation/settings.ts";
import type { Layout } from "../memory/layout.ts";
import type { FeedFormat } from "./feed-format.ts";
import { readFieldPath } from "./field-paths.ts";

/**
 * A world's `precision`, as a step for each column that it reaches. A path is `Struct.field`, with `*` for
 * either, or `Struct` alone. The hint that says most wins, and then the last.
 */
export function readWorldPrecision(members: Members, { floatColumns: floats }: Layout): FeedFormat["steps"] {
  const namedParts = (path: string): number => path.split(".").filter((part) => part !== "*").length;
  const hints = readPrecision(members).sort(([a], [b]) => namedParts(a) - namedParts(b));
  return Object.fromEntries(
    hints.flatMap(([path, step]) => {
      const matches = floats.filter((column) => {
        const names = column.path.split(".");
        return path.split(".").every((part, at) => at < names.length && (part === "*" || part === names[at]));
      });
      // With no match, this throws.
      const reached =
        matches.length > 0 ? matches : [readFieldPath(path, "precision", floats, "a float field")];
      return reached.map((column) => [column.path, step]);
    }),
  );
}
