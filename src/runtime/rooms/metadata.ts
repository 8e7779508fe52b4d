import type { LogHalf } from "../../host/journal-writer.ts";
import type { MigrationError } from "../../host/migration-check.ts";

/** Why a room is not on the server's current code. The first five are where a trial of that code failed. */
export const OLD_CODE_CAUSES = [
  "schema",
  "migrate",
  "shape",
  "tick",
  "entry",
  "view",
  "restored",
  "finishing",
  "newer",
] as const;
export type OldCodeCause = (typeof OLD_CODE_CAUSES)[number];

/** New code that failed its trial on a room. */
export interface FailedTrial {
  /** Its hash. */
  readonly code: string;
  readonly stage: MigrationError["stage"];
  readonly message: string;
  /** The same code is not tried again: it might pass only because what it failed on is no longer recent. */
  readonly isFinal: boolean;
}

/** What one owner of a room leaves for the next, beside the log. */
export interface RoomMetadata {
  /** What it was made with. */
  readonly options?: unknown;
  /** Whether it shows in listings. */
  readonly isListed?: boolean;
  /** The ids of the players that it was made for. */
  readonly roster?: readonly string[];
  /** The team of each player who was matched into one. */
  readonly teams?: readonly { readonly id: string; readonly team: number }[];
  /** In a room that a client made: the hash of the state that `init` gave. */
  readonly initHash?: number;
  readonly half?: LogHalf;
  /** When a room that plays on with old code is migrated after all. */
  readonly finishByMs?: number;
  readonly failedTrial?: FailedTrial;
  /** Whether its code was deployed after that of the node which has it. */
  readonly isNewer?: boolean;
  /** The hash of the code whose migration a restore has undone. */
  readonly undoneCode?: string;
  /** From a restore until the room's next commit: when its backup was made. */
  readonly restoredToMs?: number;
}

/** For a room that is not on the code with this hash. */
export function causeOfOldCode(
  { failedTrial, undoneCode, isNewer }: RoomMetadata,
  hash: string,
): OldCodeCause {
  if (isNewer) return "newer";
  if (undoneCode === hash) return "restored";
  return failedTrial?.code === hash ? failedTrial.stage : "finishing";
}
