import assert from "node:assert/strict";
import { timesBetter, within } from "../measure.js";
import { Race } from "./race.js";

const COUNTS = [100, 1000, 10_000];
const MOTIONS = ["straight", "steer", "jitter", "churn"];

/** Moving entities in a room, beside @colyseus/schema. */
export async function* entityRows(wanted) {
  const race = new Race(["tickwork.js", "colyseus.js"].map((name) => new URL(name, import.meta.url)));
  for (const motion of MOTIONS) {
    for (const stride of [1, 10]) {
      const title = `room, ${motion}, ${stride === 1 ? "all" : "a tenth"} moving`;
      const encodeUs = new Map();
      for (const count of COUNTS) {
        const name = `${title}, ${count}`;
        if (!wanted(name)) continue;
        const [ours, peer] = await run(race, { motion, stride, count });
        yield timesBetter(`${name}: bytes`, "B", ours.bytes, peer.bytes, bytesTarget(motion, count));
        yield stride === 1
          ? timesBetter(`${name}: encode`, "us", ours.encodeUs, peer.encodeUs, 2)
          : within(`${name}: encode`, "us", ours.encodeUs, peer.encodeUs, 1);
        yield timesBetter(`${name}: decode`, "us", ours.decodeUs, peer.decodeUs, stride === 1 ? 4 : null);
        encodeUs.set(count, ours.encodeUs);
        const tenthUs = encodeUs.get(count / 10);
        if (tenthUs) yield within(`${name}: growth from ${count / 10}`, "us", ours.encodeUs, tenthUs, 12);
      }
      const name = `${title}, 1000, with precision`;
      if ((motion === "steer" || motion === "jitter") && wanted(name)) {
        const [ours, peer] = await run(race, { motion, stride, count: 1000, rounded: true });
        yield timesBetter(`${name}: bytes`, "B", ours.bytes, peer.bytes, 2);
        yield timesBetter(`${name}: encode`, "us", ours.encodeUs, peer.encodeUs);
      }
    }
  }
  await race.close();
}

function bytesTarget(motion, count) {
  if (motion === "straight") return count >= 1000 ? 40 : 10;
  return motion === "churn" ? 5 : 1.5;
}

async function run(race, scenario) {
  const ticksPerRound = Math.max(3, (scenario.stride === 1 ? 20_000 : 60_000) / scenario.count);
  const [ours, peer] = await race.run(scenario, { rounds: 15, ticksPerRound });
  assert.deepEqual(peer.decoded, peer.source);
  if (scenario.rounded) {
    ours.source.forEach((entity, index) => {
      for (const key in entity) assert.ok(Math.abs(entity[key] - ours.decoded[index][key]) <= 1 / 128);
    });
  } else {
    assert.deepEqual(ours.decoded, ours.source);
    assert.deepEqual(ours.source, peer.source);
  }
  return [ours, peer];
}
