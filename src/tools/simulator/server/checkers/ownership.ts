import assert from "node:assert/strict";
import type { Trace } from "../trace.ts";

/** The store takes a room's writes only from the last node that it remembers claiming the room. */
export function oneWriterARoom({ changes }: Trace): void {
  const claims = changes.filter(({ kind }) => kind === "claim");
  for (const [index, write] of changes.entries()) {
    if (write.kind !== "write") continue;
    const claim = claims.findLast(
      (claim) =>
        claim.roomId === write.roomId &&
        (claim.forgottenAtMs ?? Infinity) >= write.atMs &&
        claim.atMs <= write.atMs &&
        (claim.atMs < write.atMs || changes.indexOf(claim) < index),
    );
    assert.equal(
      claim?.process,
      write.process,
      `Process ${write.process} wrote to ${write.name}, which was not its own.`,
    );
  }
}
