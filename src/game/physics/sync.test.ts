import { describe, expect, test } from "vitest";
import { examine } from "../../tools/doctor/examine.ts";
import { createMatch } from "../../tools/testing/virtual-match.ts";
import { WorldReplica } from "../world/feed/world-replica.ts";
import { frameOf, hangFrame, loadYard, SEED, TYPES } from "./fixtures/yard.ts";

/** PHYSICS_FULL=1 runs these at full length. */
const ROLLBACK_TICKS = process.env.PHYSICS_FULL ? 2500 : 200;
const network = { latencyMs: 75, jitterMs: 20 };

function steer(client, stride: number) {
  client.drainInputs((tick, addRPC) => {
    addRPC("Move", {
      x: (Math.floor(tick / stride) % 2) * 2 - 1 + (tick % 240 < 120 ? 1 : -1) * (tick % 2) * 2,
    });
    if (tick % (stride + 10) === 0) addRPC("Throw", { speed: tick % 251 });
  });
}

describe.each(TYPES)("%s", (type) => {
  test("clients that keep rolling back, and one that joins mid-collision, match the server at every tick", async () => {
    const loaded = await loadYard(type);
    const worldsBefore = loaded.runtime.usage.worlds;
    const match = await createMatch(loaded, { network });
    const clients = [await match.join(), await match.join()];
    const entered = clients.map(() => [] as string[]);
    for (const [at, client] of clients.entries()) {
      steer(client, 3 + 4 * at);
      client.signal("Entered").Verified.subscribe((event) => entered[at].push(JSON.stringify(event)));
    }
    const serverHashes = new Map<number, number>();
    let compared = 0;
    for (let step = 0; step < ROLLBACK_TICKS; step++) {
      if (step === 100) clients.push(await match.join());
      await match.run(1);
      serverHashes.set(match.tick, match.hashAt(match.tick));
      for (const { confirmed } of clients.filter((client) => serverHashes.has(client.confirmed.tick))) {
        expect(confirmed.hash).toBe(serverHashes.get(confirmed.tick));
        compared++;
      }
    }
    expect(compared).toBeGreaterThan(2 * ROLLBACK_TICKS);
    expect(clients.map(({ stats }) => stats.desyncs)).toEqual([0, 0, 0]);
    for (const { stats } of clients) expect(stats.rollbacks).toBeGreaterThan(ROLLBACK_TICKS / 5);
    if (process.env.PHYSICS_FULL) console.info(`Rollbacks: ${clients.map(({ stats }) => stats.rollbacks)}`);
    expect(match.faults).toEqual([]);
    expect(match.state.Tally.collisions).toBeGreaterThan(50);
    const shared = Math.min(entered[0].length, entered[1].length);
    expect(shared).toBeGreaterThan(5);
    expect(entered[0].slice(0, shared)).toEqual(entered[1].slice(0, shared));
    expect(match.hashAt(match.tick - 20)).toBe(serverHashes.get(match.tick - 20));
    match.close();
    expect(loaded.runtime.usage.worlds).toBe(worldsBefore);
  }, 600_000);

  test("a corrected prediction has the bits and the collisions of a run that never guessed", async () => {
    const { game } = await loadYard(type);
    const [straight, confirmed, predicted] = [game.create(SEED), game.create(SEED), game.createBlank(SEED)];
    const [hashes, events] = [[] as number[], [] as unknown[]];
    for (let tick = 0; tick < ROLLBACK_TICKS + 3; tick++) {
      events.push(straight.step(frameOf(tick)));
      hashes.push(straight.hash());
    }
    for (let tick = 0; tick < ROLLBACK_TICKS; tick++) {
      confirmed.step(frameOf(tick));
      for (const variant of [tick % 9, 0]) {
        predicted.overwrite(confirmed);
        for (let ahead = tick + 1; ahead <= tick + 3; ahead++) {
          const emitted = predicted.step(frameOf(ahead, variant));
          if (variant === 0) expect([predicted.hash(), emitted]).toEqual([hashes[ahead], events[ahead]]);
        }
      }
    }
    for (const simulation of [straight, confirmed, predicted]) simulation.dispose();
  }, 600_000);

  test("a pile that has gone to sleep goes on alike from a save", async () => {
    const { game } = await loadYard(type, { members: { sync: "state", predict: true } });
    const first = game.create(SEED);
    for (let tick = 0; tick < 200; tick++) first.step({ tick, entries: [], skipped: false });
    expect(first.state.PhysicsBody.unsafe.asleep.slice(5, 17)).toEqual(new Uint8Array(12).fill(1));
    const second = game.restore(SEED, first.save());
    for (let tick = 0; tick < 200; tick++)
      for (const simulation of [first, second]) simulation.step(frameOf(tick));
    expect(first.describeDifference(second)).toBeUndefined();
  });

  test("a failed tick is undone, in Rapier too", async () => {
    const { game } = await loadYard(type);
    const [clean, failing] = [game.create(SEED), game.create(SEED)];
    for (let tick = 0; tick < 100; tick++) {
      const frame = frameOf(tick);
      const doomed = { ...frame, entries: [...frame.entries, ...hangFrame(tick, 123456789).entries] };
      if (tick % 9 === 4) expect(() => failing.step(doomed)).toThrow("Told to fail");
      if (tick % 13 === 0) failing.rehearse(frameOf(tick, 5));
      for (const simulation of [clean, failing]) simulation.step(frame);
      expect(failing.hash()).toBe(clean.hash());
    }
  });

  test("a hot reload to another schema and size keeps every body as it was", async () => {
    const before = await loadYard(type);
    const edit = { components: "  Paint: { hue: uint8 }\n", members: { config: { maxEntities: 300 } } };
    const after = await loadYard(type, edit);
    const old = before.game.create(SEED);
    for (let tick = 0; tick < 80; tick++) old.step(frameOf(tick));
    const migrated = after.game.migrate(SEED, old.save());
    for (let tick = 80; tick < 200; tick++)
      for (const simulation of [old, migrated]) simulation.step(frameOf(tick));
    const heights = ({ state }) => (state.Transform2d ?? state.Transform3d).unsafe.positionY.slice(0, 128);
    expect(heights(migrated)).toEqual(heights(old));
    expect(migrated.state.Tally.checksum).toBe(old.state.Tally.checksum);

    const other = await loadYard(type === "physics2d" ? "physics3d" : "physics2d");
    expect(() => other.game.migrate(SEED, old.save())).toThrow(`A running \`${type}\` world cannot become`);
  });

  test("a prediction from replicated components stays near the server, and foresees its sensor events", async () => {
    const { game } = await loadYard(type, { members: { sync: "state", predict: true } });
    const [server, predicted, replica] = [game.create(SEED), game.createBlank(SEED), new WorldReplica()];
    const feed = server.openFeed();
    const poses = ({ state }) => {
      const { positionX, positionY } = (state.Transform2d ?? state.Transform3d).unsafe;
      return [...positionX, ...positionY];
    };
    const guesses = new Map<number, { poses: number[]; events: unknown }>();
    const errors: number[] = [];
    let [events, misses] = [0, 0];
    for (let tick = 0; tick < 300; tick++) {
      const emitted = server.step(frameOf(tick));
      const guess = guesses.get(tick);
      if (guess) {
        const truth = poses(server);
        errors.push(Math.max(...guess.poses.map((value, at) => Math.abs(value - truth[at]))));
        events += emitted.length;
        if (JSON.stringify(guess.events) !== JSON.stringify(emitted)) misses++;
      }
      const update = feed.advance(tick, ["a"]);
      replica.apply((tick === 0 ? update.snapshot("a") : update.delta("a"))!);
      expect(replica.hash()).toBe(server.hash());
      predicted.overwrite(replica);
      for (let ahead = tick + 1; ahead <= tick + 4; ahead++) {
        const events = predicted.step(frameOf(ahead));
        if (ahead === tick + 1) guesses.set(ahead, { poses: poses(predicted), events });
      }
    }
    errors.sort((a, b) => a - b);
    expect(errors[150]).toBeLessThan(0.002);
    expect(errors[270]).toBeLessThan(0.01);
    expect(events).toBeGreaterThan(15);
    expect(misses).toBe(0);
  });

  test.each([
    ["follows", { sync: "state" }],
    ["predicts", { sync: "state", predict: true }],
    ["predicts what is near", { sync: "state", predict: true, interestRadius: 4 }],
  ])("a client that %s plays under state sync", async (_, members) => {
    const match = await createMatch(await loadYard(type, { members }), { network });
    const client = await match.join();
    steer(client, 20);
    await match.run(200);
    expect([match.faults, client.status, client.stats.desyncs]).toEqual([[], "connected", 0]);
    expect(client.state.Tally.collisions).toBeGreaterThan(20);
    if (!("interestRadius" in members))
      expect(client.confirmed.hash).toBe(match.hashAt(client.confirmed.tick));
    match.close();
  });

  test("the doctor passes it, and leaves no world behind", async () => {
    const loaded = await loadYard(type);
    const worldsBefore = loaded.runtime.usage.worlds;
    expect(examine(loaded, { ticks: 150 }).problems).toEqual([]);
    expect(loaded.runtime.usage.worlds).toBeLessThanOrEqual(worldsBefore);
  });
});
