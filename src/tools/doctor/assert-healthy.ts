import { TickworkError } from "../../core/errors.ts";
import type { LoadedGame } from "../../game/loaded-game.ts";
import { type ExamineOptions, examine } from "./examine.ts";
import { formatVerdict } from "./verdict.ts";
import { SHORT_WORK } from "./work.ts";

/** By default the short examination of a start or a reload. Returns the verdict as text, or throws it as `"unhealthy"`. */
export function assertHealthy(
  loaded: LoadedGame,
  recent?: ExamineOptions["recent"],
  options: Pick<ExamineOptions, "work" | "hasAccounts"> = {},
): string {
  const verdict = examine(loaded, { work: SHORT_WORK, ...options, recent });
  if (!verdict.ok) throw new TickworkError("unhealthy", formatVerdict(verdict));
  return formatVerdict(verdict);
}
