import type { Services } from "../rooms/services.ts";
import type { Reclaimed } from "../runner/room-runner.ts";

/**
 * A write is fenced if another node has its room, but also if the store has lost the claim, the log's end or the
 * code. This takes back each room that nobody else has claimed, to be written again from memory.
 */
export async function reclaimRooms(fenced: readonly string[], services: Services): Promise<Reclaimed[]> {
  const { store, node, owned, outbox, runner } = services;
  const rooms = fenced.flatMap((id) => owned.get(id) ?? []);
  const claims = await Promise.all(
    rooms.map(({ name, id, epoch, isWritten, claimedSeq }) =>
      store.reclaim(name, node.id, { id, epoch, isWritten, claimedSeq }),
    ),
  );
  const saved = new Set<string>();
  const reclaimed: Reclaimed[] = [];
  for (const [index, claim] of claims.entries()) {
    const { id, status } = rooms[index];
    if (!claim) continue;
    const json = saved.has(status.code) ? undefined : await runner.readBundle(id);
    if (json !== undefined) await store.saveBundle(status.code, json);
    saved.add(status.code);
    reclaimed.push({ ...claim, reports: outbox.undelivered(id) });
  }
  return reclaimed;
}
