import type { MigrationError } from "../../host/migration-check.ts";
import type { RoomMetadata } from "./room-journal.ts";

/** Why a room is not on the server's current code. The first five are where a trial of that code failed. */
export const OLD_CODE_CAUSES = [
  "schema",
  "migrate",
  "tick",
  "entry",
  "view",
  "restored",
  "finishing",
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

/** What a room remembers of code that may not take it over. */
export interface DeployMetadata extends RoomMetadata {
  readonly failedTrial?: FailedTrial;
  /** The hash of the code whose migration a restore has undone. */
  readonly undoneCode?: string;
}

/** For a room that is not on the code with this hash. */
export function causeOfOldCode({ failedTrial, undoneCode }: DeployMetadata, hash: string): OldCodeCause {
  if (undoneCode === hash) return "restored";
  return failedTrial?.code === hash ? failedTrial.stage : "finishing";
}
