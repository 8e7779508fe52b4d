/** Something that the doctor found. */
export interface Problem {
  readonly message: string;
  /** `file:line:column` in the author's source. */
  readonly place?: string;
}

/** What the game cost over the ticks that the doctor played. */
export interface Budget {
  readonly ticks: number;
  /** The largest saved state. */
  readonly stateBytes: number;
  /** The mean size of one player's state update. */
  readonly bytesPerTick: number;
  /** The mean time of a tick. */
  readonly msPerTick: number;
}

/** The doctor's opinion of a game. Plain JSON. */
export interface Verdict {
  /** True if there are no problems. */
  readonly ok: boolean;
  readonly problems: readonly Problem[];
  /** Worth knowing, but no reason to reject the game: chiefly, what it threw at generated input. */
  readonly warnings: readonly Problem[];
  /** Absent if no tick ran. */
  readonly budget?: Budget;
}

/** A verdict as plain text, for a terminal or a page. */
export function formatVerdict({ ok, problems, warnings, budget }: Verdict): string {
  const count = ({ length }: readonly Problem[], noun: string): string =>
    `${length} ${noun}${length === 1 ? "" : "s"}`;
  const caveat = warnings.length > 0 ? `, but has ${count(warnings, "warning")}` : "";
  const headline = `The doctor found ${ok ? `no problems${caveat}` : count(problems, "problem")}.`;
  return [
    headline,
    ...problems.map((problem) => formatProblem("error", problem)),
    ...warnings.map((warning) => formatProblem("warning", warning)),
    ...(budget ? [formatBudget(budget)] : []),
  ].join("\n");
}

function formatProblem(severity: string, { message, place }: Problem): string {
  return `${place ? `${place}: ` : ""}${severity}: ${message}`;
}

function formatBudget({ ticks, stateBytes, bytesPerTick, msPerTick }: Budget): string {
  const time = `${Number(msPerTick.toPrecision(2))} ms a tick`;
  return `Budget over ${ticks} ticks: state ${stateBytes} bytes, ${Math.round(bytesPerTick)} bytes a tick, ${time}.`;
}
