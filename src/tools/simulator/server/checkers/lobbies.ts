import assert from "node:assert/strict";
import { JOINED, LOCKED, UNLOCKED } from "../rules.ts";
import type { Trace } from "../trace.ts";

/** No account that first came after a room was locked gets in, through any crash, move or transfer. */
export function locksHold({ rooms, changes, bots }: Trace): void {
  for (const { id, name, log } of rooms) {
    let lockedAtMs = Infinity;
    for (const { kind, account, tick } of log) {
      if (kind === UNLOCKED) lockedAtMs = Infinity;
      if (kind === LOCKED && lockedAtMs === Infinity) {
        const writes = changes.filter(
          ({ roomId, entries }) =>
            roomId === id && entries.some((entry) => entry.kind === LOCKED && entry.tick === tick),
        );
        const durable = writes.find(({ forgottenAtMs }) => forgottenAtMs === undefined);
        lockedAtMs = durable?.atMs ?? Infinity;
      }
      const isKnown =
        kind !== JOINED || bots.some((bot) => bot.account === account && bot.bornAtMs <= lockedAtMs);
      assert.ok(isKnown, `Account ${account} joined ${name} at tick ${tick}, while it was locked.`);
    }
  }
}

/** When the faults stop, a page that has watched the listing through them shows each listed room, with its players. */
export function watchersSeeTheListing({ lobby }: Trace): void {
  assert.ok(lobby?.shown === lobby?.listed, `A watcher shows "${lobby?.shown}" for "${lobby?.listed}".`);
}
