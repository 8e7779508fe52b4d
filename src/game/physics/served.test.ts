import { expect, onTestFinished, test, vi } from "vitest";
import { eventually, join, startServer } from "../../adapters/node/fixtures/loopback.ts";
import { loadYard, SEED } from "./fixtures/yard.ts";

test("on a real server, a panic in Rapier stops its own room and leaves another's physics exact", async () => {
  const loaded = await loadYard("physics2d", { members: { sync: "state" } });
  const { prototype } = loaded.runtime.rapier.PhysicsPipeline;
  const { step } = prototype;
  // As a real one does, this panic follows from the state: a thrown ball has begun to fall.
  const spy = vi.spyOn(prototype, "step").mockImplementation(function (this: unknown, ...sets: any[]) {
    const bodies = sets[5];
    if (bodies.getAll().some((body) => body.isCcdEnabled() && body.linvel().y < 0))
      bodies.raw.rbTranslation(1e-300, new Float32Array(4));
    Reflect.apply(step, this, sets);
  });
  onTestFinished(() => spy.mockRestore());
  const { url, log } = await startServer({ games: { yard: loaded }, limits: { tickMs: 10_000 } });
  const [faulty, neighbour] = await Promise.all(["a", "b"].map((room) => join<any>(url, { room })));
  const statuses: string[] = [];
  neighbour.on("status", (status) => statuses.push(status));

  faulty.addRPC("Throw", { speed: 1 });
  await eventually(() => expect(faulty.status).toBe("stopped"));
  const stoppedAt = neighbour.tick;
  await eventually(() => expect(neighbour.tick).toBeGreaterThan(stoppedAt + 3));

  expect(log.join("\n")).toContain("Rapier failed");
  expect(statuses).toEqual([]);
  const undisturbed = loaded.game.create(SEED);
  for (let tick = 0; tick <= neighbour.tick; tick++) undisturbed.step({ tick, entries: [], skipped: false });
  const heights = ({ Transform2d }: any) =>
    undisturbed.state.PhysicsRefsFilter.entities.map((body) => Transform2d.unsafe.positionY[body]);
  expect(heights(neighbour.state)).toEqual(heights(undisturbed.state));
  undisturbed.dispose();
});
