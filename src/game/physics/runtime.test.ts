import { describe, expect, onTestFinished, test, vi } from "vitest";
import { Watchdog } from "../../adapters/node/watchdog.ts";
import { createMatch } from "../../tools/testing/virtual-match.ts";
import { frameOf, hangFrame, loadYard, SEED, TYPES } from "./fixtures/yard.ts";
import { WasmInstance } from "./wasm-instance.ts";

/** PHYSICS_FULL=1 runs these at full length. */
const [RESTORES, ROOMS] = process.env.PHYSICS_FULL ? [50_000, 1000] : [600, 25];

/** Has the next step make a real panic: Rapier is asked about a body that does not exist. */
function arrangePanic(rapier) {
  const step = vi.spyOn(rapier.PhysicsPipeline.prototype, "step");
  onTestFinished(() => step.mockRestore());
  return () =>
    step.mockImplementationOnce((...sets: any[]) => sets[5].raw.rbTranslation(1e-300, new Float32Array(4)));
}

/** After each tick of an undisturbed run. */
function hashesOf(game, ticks: number) {
  const simulation = game.create(SEED);
  return Array.from({ length: ticks }, (_, tick) => {
    simulation.step(frameOf(tick));
    return simulation.hash();
  });
}

describe.each(TYPES)("%s", (type) => {
  test("WebAssembly memory is flat over restores, and over rooms made and closed", async () => {
    const loaded = await loadYard(type);
    const { game, runtime } = loaded;
    const [confirmed, predicted] = [game.create(SEED), game.createBlank(SEED)];
    for (let tick = 0; tick < 94; tick++) confirmed.step(frameOf(tick));
    // No finalizer is heeded, so whatever is not freed by hand shows.
    const restore = (count: number) => {
      for (let round = 0; round < count; round++) {
        predicted.overwrite(confirmed);
        predicted.step(frameOf(94));
      }
      return runtime.usage;
    };
    expect(restore(50)).toEqual(restore(RESTORES));

    const playRooms = async (count: number) => {
      for (let round = 0; round < count; round++) {
        const match = await createMatch(loaded);
        await match.join();
        await match.run(3);
        match.close();
      }
      return runtime.usage;
    };
    expect(await playRooms(5)).toEqual(await playRooms(ROOMS));
    expect(runtime.usage.memoryBytes).toBeGreaterThan(1e6);
  }, 600_000);

  test("a panic fails one tick of one world, however often it comes", async () => {
    const { game, runtime } = await loadYard(type);
    const hashes = hashesOf(game, 120);
    const [faulty, neighbour] = [game.create(SEED), game.create(SEED)];
    const panicOnce = arrangePanic(runtime.rapier);
    let mostBytes = 0;
    for (let tick = 0; tick < 120; tick++) {
      panicOnce();
      expect(() => faulty.step(frameOf(tick))).toThrow(
        expect.objectContaining({ code: "physics-panic", cause: expect.any(WebAssembly.RuntimeError) }),
      );
      for (const simulation of [faulty, neighbour]) simulation.step(frameOf(tick));
      expect([faulty.hash(), neighbour.hash()]).toEqual([hashes[tick], hashes[tick]]);
      // The worlds that panicked are not kept for ever.
      if (tick < 40) mostBytes = Math.max(mostBytes, runtime.usage.memoryBytes!);
      else expect(runtime.usage.memoryBytes).toBeLessThan(2 * mostBytes);
    }
  });

  test("a stack that overflows inside Rapier fails one tick of one world", async () => {
    const { game } = await loadYard(type);
    const hashes = hashesOf(game, 3);
    const [diving, neighbour] = [game.create(SEED), game.create(SEED)];
    for (let tick = 0; tick < 3; tick++) {
      for (const simulation of [diving, neighbour]) simulation.step(frameOf(tick));
      expect(() => diving.step(hangFrame(tick + 1, 555555555))).toThrow(RangeError);
      expect([neighbour.hash(), diving.hash()]).toEqual([hashes[tick], hashes[tick]]);
    }
  });

  test("a watchdog that stops a world inside Rapier harms no other", async () => {
    const { game, runtime } = await loadYard(type);
    const hashes = hashesOf(game, 60);
    const [hanging, neighbour] = [game.create(SEED), game.create(SEED)];
    const instances = vi.spyOn(WasmInstance.prototype, "replace");
    onTestFinished(() => instances.mockRestore());
    for (let tick = 0; tick < 60; tick++) {
      for (const simulation of [hanging, neighbour]) simulation.step(frameOf(tick));
      expect(new Watchdog().run(3, () => hanging.step(hangFrame(tick + 1, 987654321)))).toBe(false);
      expect([neighbour.hash(), hanging.hash()]).toEqual([hashes[tick], hashes[tick]]);
    }
    // Most of the loop's time is in Rapier, and each stop there brings a new instance.
    expect(instances.mock.calls.length).toBeGreaterThan(5);
    expect(runtime.usage.memoryBytes).toBeLessThan(32e6);
  });
});
