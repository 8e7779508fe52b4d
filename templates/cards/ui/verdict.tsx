import type { ReactNode } from "react";
import type { Result } from "../rules/state.ts";
import { chipsText } from "./connection.ts";

/** Who won, and why if it was not by playing out. */
export function describeResult({ winner, prize, isByDefault }: Result, you: string): [string, string] {
  if (!winner) return ["Hand called off", "Its players left."];
  const who = winner.id === you ? "You win" : `${winner.name} wins`;
  return [
    prize > 0 ? `${who} ${chipsText(prize)}` : who,
    isByDefault ? "The others left, or were offline too long." : "",
  ];
}

export function Verdict({ result, you }: { result: Result; you: string }): ReactNode {
  const [headline, reason] = describeResult(result, you);
  return (
    <section className="verdict">
      <h1>{headline}</h1>
      <p>{reason}</p>
    </section>
  );
}
