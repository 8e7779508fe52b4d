import { expect, test } from "vitest";
import { entityOfRef } from "../world/entities/entity-ref.ts";
import { WorldReplica } from "../world/feed/world-replica.ts";
import { frameOf, loadYard, SEED } from "./fixtures/yard.ts";

/** Each collider and joint in a Core, and then the bodies that it belongs to. */
function partsOf({ PhysicsCollider, PhysicsJoint }): number[][] {
  return Array.from({ length: 128 }, (_, entity) => entity).flatMap((entity) => {
    if (PhysicsCollider.has(entity)) return [[entity, entityOfRef(PhysicsCollider.unsafe.body[entity])]];
    if (!PhysicsJoint.has(entity)) return [];
    return [[entity, ...Array.from<number, number>(PhysicsJoint.unsafe.bodies[entity], entityOfRef)]];
  });
}

test("a player is sent the colliders and joints of the bodies that it sees, and no others", async () => {
  const { game } = await loadYard("physics2d", { members: { sync: "state", interestRadius: 5 } });
  const [server, replica] = [game.create(SEED), new WorldReplica<any>()];
  const feed = server.openFeed();
  const counts = { shown: 0, hidden: 0 };
  for (let tick = 0; tick < 120; tick++) {
    server.step(frameOf(tick));
    replica.apply(feed.advance(tick, ["a"]).delta("a")!);
    const parts = partsOf(server.state);
    const due = parts.filter(([, ...bodies]) => bodies.every((body) => replica.state.PhysicsBody.has(body)));
    expect(partsOf(replica.state)).toEqual(due);
    for (const part of parts) if (part[0] !== part[1]) counts[due.includes(part) ? "shown" : "hidden"]++;
  }
  expect(Math.min(counts.shown, counts.hidden)).toBeGreaterThan(20);
  server.dispose();
});
