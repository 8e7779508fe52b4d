/**
 * Counts the changes to what the library's own code does within a tick. A bundle names the revision that it was
 * built under, and keeps those rules, so that stored journals and replays come out as they were recorded.
 *
 * 1. Characters are moved by Rapier's controller.
 * 2. Characters are moved by `CharacterMover`. A Map in a world's signal fails the tick, and is not `{}`.
 */
export const REVISION = 2;

/** The export of a bundle that holds its revision. Those of revision 1 lack it. */
export const REVISION_EXPORT = "__tickworkRevision";
