import type { LoadedGame } from "../bundle/loaded-game.ts";
import { TickworkError } from "../errors.ts";
import { type ExamineOptions, examine } from "./examine.ts";
import { formatVerdict } from "./verdict.ts";

const BUDGET_MS = 150;

/** The short examination of a start or a reload. Returns the verdict as text, or throws it as `"unhealthy"`. */
export function assertHealthy(loaded: LoadedGame, recent?: ExamineOptions["recent"]): string {
  const verdict = examine(loaded, { budgetMs: BUDGET_MS, recent });
  if (!verdict.ok) throw new TickworkError("unhealthy", formatVerdict(verdict));
  return formatVerdict(verdict);
}
