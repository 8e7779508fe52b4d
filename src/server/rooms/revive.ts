import { TickworkError } from "../../errors.ts";
import type { FramesRecord } from "../../journal/record.ts";
import { type Resumption, resume } from "../../sync/host/resumption.ts";
import { isOvertaken } from "../cluster/placement.ts";
import type { Claimed } from "../store/store.ts";
import type { Code, CodeShelf } from "./code-shelf.ts";
import type { GameOptions } from "./game-options.ts";
import type { Memo } from "./room-journal.ts";
import type { Services } from "./services.ts";

const DEFAULT_FINISH_MS = 60 * 60 * 1000;

export interface Revived {
  /** The code that wrote its journal, and has now run it to its end. */
  readonly code: Code;
  readonly resumption: Resumption;
  readonly memo: Memo;
  /** Whether it goes over to the current code before its next tick. */
  readonly migrates: boolean;
}

/** Brings a stored room to where it stood, under the code that wrote it, and decides which code goes on. */
export async function revive(
  game: string,
  claimed: Claimed,
  shelf: CodeShelf,
  options: GameOptions,
  services: Services,
): Promise<Revived> {
  const [start, ...rest] = claimed.records.map((bytes) => services.records.decode(bytes));
  if (start?.kind !== "checkpoint" || rest.some(({ kind }) => kind !== "frames")) {
    throw new TickworkError("damaged", "The journal has lost its last checkpoint. Restore it from a backup.");
  }
  const code = await shelf.find(start.code);
  const resumption = resume(code.game, start, rest as FramesRecord[], services.guard);
  const { finishByMs: deadlineMs, ...memo }: Memo = JSON.parse(claimed.memo ?? "{}");
  if (code === shelf.current) return { code, resumption, memo, migrates: false };

  const { node } = services;
  await node.refresh();
  // The room's code may be the newer of the two, and state never goes back to old code.
  if (isOvertaken(node.nodes, game, node.id)) return { code, resumption, memo, migrates: false };

  const nowMs = services.clock.now();
  const policy = options.onDeploy ?? (code.game.settings.sync === "rollback" ? "finish" : "migrate");
  const finishByMs = deadlineMs ?? nowMs + (options.finishMs ?? DEFAULT_FINISH_MS);
  const finishes = policy === "finish" && resumption.standing.present.length > 0 && nowMs < finishByMs;
  return { code, resumption, memo: finishes ? { ...memo, finishByMs } : memo, migrates: !finishes };
}
