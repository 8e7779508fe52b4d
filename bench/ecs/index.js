import assert from "node:assert/strict";
import { interleave, median, timesBetter, within } from "../measure.js";
import { bare } from "./bare.js";
import { CASE_NAMES, caseOf } from "./cases.js";
import { extraRows } from "./extras.js";
import { becsy, bitecs, koota } from "./peers.js";
import { tickwork } from "./tickwork.js";

const COUNTS = [1000, 10_000, 100_000];
/** Peers with no target against them are slow enough to be run at one size only. */
const ALL_PEERS_COUNT = 10_000;
const CHECKED_TICKS = 3;
const LOOP_TARGETS = { indexed: 1.2, "for…of": 1.5, "unbundled for…of": null };
const BITECS_TARGETS = { cycle: 25, "add/remove": 20 };

export default async function* ({ wanted }) {
  for (const name of CASE_NAMES) {
    for (const count of COUNTS) {
      if (wanted(`${name}, ${count}:`)) yield* caseRows(name, caseOf(name, count));
    }
  }
  yield* extraRows(wanted);
}

async function* caseRows(name, scenario) {
  const { count, isStructural } = scenario;
  const contenders = {
    ...(!isStructural && {
      bare: await bare(scenario),
      listed: await bare(scenario, { listed: true }),
      indexed: await tickwork(scenario, "indexed"),
      "unbundled for…of": await tickwork(scenario, "unbundled for…of"),
    }),
    "for…of": await tickwork(scenario, "for…of"),
    bitecs: bitecs(scenario),
    ...(count === ALL_PEERS_COUNT && { koota: koota(scenario), becsy: await becsy(scenario) }),
  };
  await checkAgreement(Object.values(contenders), scenario.components);
  const ticks = Object.entries(contenders).flatMap(([who, { tick }]) =>
    who === "becsy" ? [] : [[who, tick]],
  );
  const us = interleave(Object.fromEntries(ticks), {
    rounds: isStructural && count > ALL_PEERS_COUNT ? 9 : 31,
  });
  if (contenders.becsy) us.becsy = await medianAsyncUs(contenders.becsy.tick);
  for (const { close } of Object.values(contenders)) await close?.();

  const title = `${name}, ${count}:`;
  for (const [style, target] of isStructural ? [] : Object.entries(LOOP_TARGETS)) {
    yield within(`${title} ${style} against bare arrays`, "us", us[style], us.bare, target);
  }
  if (!isStructural)
    yield within(`${title} indexed against bare arrays and a list of ids`, "us", us.indexed, us.listed, null);
  for (const peer of ["bitecs", "koota", "becsy"].filter((peer) => peer in us)) {
    const target = peer === "bitecs" ? BITECS_TARGETS[name] : null;
    yield timesBetter(`${title} against ${peer}`, "us", us.indexed ?? us["for…of"], us[peer], target);
  }
}

async function checkAgreement(contenders, components) {
  const sums = [];
  for (const { tick, sum } of contenders) {
    for (let done = 0; done < CHECKED_TICKS; done++) await tick();
    sums.push(components.map(sum));
  }
  for (const each of sums) assert.deepEqual(each, sums[0]);
}

/** becsy's tick is asynchronous, so it cannot take turns with the others. */
async function medianAsyncUs(tick) {
  const samples = [];
  for (let round = -20; round < 31; round++) {
    const start = performance.now();
    await tick();
    if (round >= 0) samples.push((performance.now() - start) * 1000);
  }
  return median(samples);
}
