import assert from "node:assert/strict";
import { timesBetter, within } from "../measure.js";
import { Race } from "./race.js";

const COUNTS = [100, 1000, 10_000];
const BYTES_TARGETS = { straight: 60, steer: 2, jitter: 2, churn: 5 };

/** Moving entities in a world, beside @colyseus/schema, both in float32. */
export async function* worldRows(wanted) {
  const race = new Race(["tickwork-world.js", "colyseus.js"].map((name) => new URL(name, import.meta.url)));
  for (const [motion, bytesTarget] of Object.entries(BYTES_TARGETS)) {
    for (const stride of [1, 10]) {
      const encodeUs = new Map();
      for (const count of COUNTS) {
        const name = `world, ${motion}, ${stride === 1 ? "all" : "a tenth"} moving, ${count}`;
        if (!wanted(name)) continue;
        const [ours, peer] = await run(race, { motion, stride, count, float32: true });
        const isSmallAndStraight = motion === "straight" && count < 1000;
        yield timesBetter(
          `${name}: bytes`,
          "B",
          ours.bytes,
          peer.bytes,
          isSmallAndStraight ? 10 : bytesTarget,
        );
        yield timesBetter(`${name}: encode`, "us", ours.encodeUs, peer.encodeUs, stride === 1 ? 4 : 1);
        yield timesBetter(`${name}: decode`, "us", ours.decodeUs, peer.decodeUs, stride === 1 ? 4 : null);
        encodeUs.set(count, ours.encodeUs);
        const tenthUs = encodeUs.get(count / 10);
        if (tenthUs) yield within(`${name}: growth from ${count / 10}`, "us", ours.encodeUs, tenthUs, 12);
      }
    }
  }
  await race.close();
}

async function run(race, scenario) {
  const ticksPerRound = Math.max(3, (scenario.stride === 1 ? 20_000 : 60_000) / scenario.count);
  const [ours, peer] = await race.run(scenario, { rounds: 15, ticksPerRound });
  assert.equal(ours.source.length, scenario.count);
  assert.deepEqual(ours.decoded, ours.source);
  // Colyseus keeps doubles on the server, and rounds them as it sends them.
  peer.source.forEach((entity, index) => {
    for (const key in entity) assert.equal(peer.decoded[index][key], Math.fround(entity[key]));
  });
  return [ours, peer];
}
