import assert from "node:assert/strict";
import { isDeployLost, maySeemNew } from "../excuses.ts";
import type { StoreChange, Trace } from "../trace.ts";

/** A room goes from one code to another. `claimedAtMs` is when its node can have decided so, at the earliest. */
interface Migration {
  readonly write: StoreChange;
  readonly from: string;
  readonly to: string;
  readonly claimedAtMs: number;
}

/** State moves only to code that was deployed, or deliberately rolled back to, after the code that wrote it. */
export function noStateUnderOlderCode(trace: Trace): void {
  const { deploys } = trace;
  for (const { write, from, to, claimedAtMs } of migrationsIn(trace)) {
    // A deploy takes effect at some time between the operator's word and its first start.
    const since = deploys.findLastIndex(
      (deploy) =>
        deploy.code === from &&
        (deploy.startedAtMs ?? Infinity) < claimedAtMs &&
        !(deploy.isRollback && isDeployLost(trace, deploy, claimedAtMs)),
    );
    const isForward = deploys.slice(since + 1).some(({ code, atMs }) => code === to && atMs <= write.atMs);
    const version = (code: string): number => deploys.findIndex((deploy) => deploy.code === code) + 1;
    assert.ok(
      isForward || maySeemNew(trace, to, write.atMs),
      `${write.name} went back from deploy ${version(from)} to ${version(to)}.`,
    );
  }
}

/** Code that cannot take a room is never given it, and no player's event is blamed for that. */
export function incompatibleCodeTakesNoRoom(trace: Trace): void {
  const isIncompatible = (hash: string): boolean =>
    trace.deploys.some((each) => each.code === hash && each.isIncompatible);
  const madeFit = new Set<string>();
  for (const { roomId, codes } of trace.changes.toReversed()) {
    if (codes.length > 0) madeFit[isIncompatible(codes[0]) ? "add" : "delete"](roomId);
  }
  for (const { write, to } of migrationsIn(trace)) {
    if (!isIncompatible(to)) continue;
    // A world sets itself up in its first tick, under whichever code runs that.
    if (write.entries.length === 0) madeFit.add(write.roomId);
    assert.ok(madeFit.has(write.roomId), `${write.name} went to code that cannot run it.`);
  }
  for (const { number, rejections } of trace.bots)
    assert.equal(rejections, 0, `Bot ${number} had an event rejected.`);
}

/** Once a deploy or a rollback has reached every node, each room that is played runs its code, if it can. */
export function deploysTakeEffect(trace: Trace): void {
  const { deploys, settings, bots, rooms } = trace;
  const target = deploys[deploys.length - 1];
  const mayFinish = settings.mode === "rollback" && settings.onDeploy === undefined;
  const isInDoubt = deploys.some(({ code }) => code !== target.code && maySeemNew(trace, code, Infinity));
  if (target.isIncompatible || mayFinish || isInDoubt) return;
  for (const { notes, settled } of bots) {
    const room = rooms.find(({ log }) => log.some(({ value }) => value === notes.at(-1)?.value));
    if (room && settled)
      assert.equal(room.code, target.code, `${room.name} never got the last deploy's code.`);
  }
}

/** Each change of code from one checkpoint to the next, in the journal that a node resumed or in its own. */
function migrationsIn({ changes }: Trace): Migration[] {
  const migrations: Migration[] = [];
  const stays = new Map<string, { code: string | undefined; claimedAtMs: number }>();
  for (const [index, write] of changes.entries()) {
    const { kind, process, roomId, atMs, isReclaim } = write;
    if (kind === "claim" && !isReclaim) {
      const isStored = (change: StoreChange): boolean =>
        change.roomId === roomId && change.codes.length > 0 && (change.forgottenAtMs ?? Infinity) >= atMs;
      const code = changes.slice(0, index).findLast(isStored)?.codes.at(-1);
      stays.set(`${process} ${roomId}`, { code, claimedAtMs: atMs });
    }
    const stay = stays.get(`${process} ${roomId}`);
    if (!stay) continue;
    for (const to of write.codes) {
      if (stay.code !== undefined && stay.code !== to)
        migrations.push({ write, from: stay.code, to, claimedAtMs: stay.claimedAtMs });
      stay.code = to;
    }
  }
  return migrations;
}
