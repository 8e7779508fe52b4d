import type { Entry, Frame } from "../../simulation/frame.ts";

/** Something thrown. It is wrapped because `undefined` can be thrown too. */
export interface Failure {
  readonly thrown: unknown;
}

export interface Culprit extends Failure {
  /** Its entries throw with nobody else's beside them, so nobody can have framed it. */
  readonly actedAlone: boolean;
}

export interface Verdict {
  /** The frame without the culprits' entries. A leave cannot be refused, so it stays, silenced. */
  readonly frame: Frame;
  readonly culprits: ReadonlyMap<string, Culprit>;
}

/**
 * Finds the senders whose entries make a frame throw, by halving: about 2 log2(senders) rehearsals for each
 * culprit, and at most 3 a sender. Returns the failure if the tick throws with no entries at all.
 */
export function assignBlame(
  frame: Frame,
  failure: Failure,
  rehearse: (frame: Frame) => Failure | undefined,
): Verdict | Failure {
  const from = (ids: readonly string[]): Frame => ({
    ...frame,
    entries: frame.entries.flatMap((entry): Entry[] => {
      if (ids.includes(entry.id)) return [entry];
      return entry.kind === "leave" ? [{ ...entry, isSilent: true }] : [];
    }),
  });
  const unprovoked = frame.entries.length === 0 ? failure : rehearse(from([]));
  if (unprovoked) return unprovoked;

  const cleared: string[] = [];
  const culprits = new Map<string, Culprit>();
  const sift = (suspects: readonly string[], result: Failure | undefined): void => {
    if (!result) {
      cleared.push(...suspects);
    } else if (suspects.length === 1) {
      const actedAlone = cleared.length === 0 || rehearse(from(suspects)) !== undefined;
      culprits.set(suspects[0], { thrown: result.thrown, actedAlone });
    } else {
      const middle = suspects.length >> 1;
      for (const half of [suspects.slice(0, middle), suspects.slice(middle)]) {
        sift(half, rehearse(from([...cleared, ...half])));
      }
    }
  };
  // Where only a combination throws, the later suspect is blamed. Those who merely hold an input go first.
  const actors = new Set(frame.entries.filter((entry) => entry.kind !== "input").map((entry) => entry.id));
  const holders = frame.entries.map((entry) => entry.id).filter((id) => !actors.has(id));
  sift([...holders, ...actors], failure);
  return { frame: from(cleared), culprits };
}
