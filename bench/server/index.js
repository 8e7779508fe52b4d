// Real WebSockets on loopback: a server in one process, and its bots in another.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { median, timesBetter, within } from "../measure.js";
import { startChild } from "./calls.js";
import { TICK_RATE } from "./workload.js";

const ROOMS = 25;
const USUAL = { count: 100, players: 4 };
/** A tick runs only 1,500 times a second, so the compiler takes this long to finish with it. */
const WARM_UP_MS = 12_000;
/** Ten seconds in all, so that each room takes one checkpoint. */
const SAMPLES = 5;
const SAMPLE_MS = 2000;
const LATE_MS = 8;
const MOST_ROOMS = 400;

async function withServer(scenario, use) {
  const [host, bots] = await Promise.all([
    startChild("./host-process.js", scenario),
    startChild("./bots-process.js", scenario),
  ]);
  const url = await host.call("url");
  try {
    return await use({ host, bots, growTo: (rooms) => bots.call("growTo", url, rooms) });
  } finally {
    await bots.stop();
    await host.stop();
  }
}

/** CPU a room-second and bytes a client-second at 25 rooms; with `withMemory`, what each of 25 more rooms holds. */
function steady(scenario, withMemory = false) {
  return withServer({ ...USUAL, ...scenario }, async ({ host, bots, growTo }) => {
    await growTo(ROOMS);
    await sleep(WARM_UP_MS);
    const [bytesBefore, startMs] = [await bots.call("bytesIn"), performance.now()];
    const samples = [];
    while (samples.length < SAMPLES) samples.push((await host.call("measure", SAMPLE_MS)).cpuMsPerSecond);
    const kBPerSecond = ((await bots.call("bytesIn")) - bytesBefore) / (performance.now() - startMs);
    await bots.call("check");
    const cpuMs = samples.reduce((sum, sample) => sum + sample) / SAMPLES / ROOMS;
    if (!withMemory) return { cpuMs, kBPerSecond };
    const memoryBefore = await host.call("liveBytes");
    await growTo(2 * ROOMS);
    // A whole checkpoint interval, so that the first rooms' logs are as long as they were.
    await sleep(10_000);
    return { cpuMs, kBPerSecond, kB: ((await host.call("liveBytes")) - memoryBefore) / ROOMS / 1000 };
  });
}

/** The most rooms, in steps of a tenth, that keep their rate with 99% of ticks under 8 ms late, on one core's worth of CPU. */
function capacity(scenario) {
  return withServer({ ...USUAL, ...scenario }, async ({ host, growTo }) => {
    let held = 0;
    for (let rooms = ROOMS; rooms <= MOST_ROOMS; rooms = Math.ceil(rooms * 1.1)) {
      await growTo(rooms);
      await sleep(held === 0 ? WARM_UP_MS / 2 : 300);
      const holds = async () => {
        const { p99LateMs, ticksPerSecond, cpuMsPerSecond } = await host.call("measure", 1500);
        return p99LateMs < LATE_MS && ticksPerSecond > 0.97 * TICK_RATE * rooms && cpuMsPerSecond < 1000;
      };
      // One bad sample may be the machine's.
      if (!(await holds()) && !(await holds()) && !(await holds())) break;
      held = rooms;
    }
    assert(held > 0, `${scenario.contender} did not hold even ${ROOMS} rooms. Is the machine busy?`);
    return held;
  });
}

export default async function* ({ wanted }) {
  const title = `${ROOMS} rooms of 4`;
  const floor = wanted(`${title}, bare ws`) ? await steady({ contender: "bare" }) : undefined;
  for (const [kind, cpuTarget] of [
    ["room", 1.5],
    ["world", 2],
  ]) {
    const [ours, theirs] = [
      { contender: "tickwork", kind },
      { contender: "colyseus", kind },
    ];
    if (wanted(`${title}, ${kind}`)) {
      const [mine, peer, unjournalled] = [
        await steady(ours, true),
        await steady(theirs, true),
        await steady({ ...ours, hasJournal: false }),
      ];
      yield timesBetter(`${title}, ${kind}: CPU a room-second`, "ms", mine.cpuMs, peer.cpuMs, cpuTarget);
      if (floor) yield within(`${title}, ${kind}: CPU against bare ws`, "ms", mine.cpuMs, floor.cpuMs, null);
      yield within(`${title}, ${kind}: CPU against no journal`, "ms", mine.cpuMs, unjournalled.cpuMs, 1.1);
      yield timesBetter(`${title}, ${kind}: memory a room`, "kB", mine.kB, peer.kB, 2);
      yield timesBetter(`${title}, ${kind}: bytes a client-second`, "kB", mine.kBPerSecond, peer.kBPerSecond);
    }
    if (wanted(`rooms on a core, ${kind}`)) {
      const [mine, peer] = [await capacity(ours), await capacity(theirs)];
      yield { ...timesBetter(`rooms on a core, ${kind}`, "rooms", peer, mine, 2), ours: mine, peer };
    }
    const large = `10,000 entities, 32 clients, ${kind}`;
    if (!wanted(large)) continue;
    yield* await withServer({ ...ours, count: 10_000, players: 32 }, async ({ host, bots, growTo }) => {
      await growTo(1);
      await sleep(2000);
      const { ticksPerSecond, cpuMsPerSecond } = await host.call("measure", 11_000);
      await bots.call("check");
      return [
        within(`${large}: time between ticks`, "ms", 1000 / ticksPerSecond, 1000 / TICK_RATE, 1.01),
        within(`${large}: CPU a second`, "ms", cpuMsPerSecond, 1000, null),
      ];
    });
  }
  if (!wanted("idle")) return;
  yield await withServer(
    { ...USUAL, contender: "tickwork", kind: "room" },
    async ({ host, bots, growTo }) => {
      const cpuMs = async () => {
        await sleep(2000);
        const samples = [];
        while (samples.length < 3) samples.push((await host.call("measure", SAMPLE_MS)).cpuMsPerSecond);
        return median(samples);
      };
      const emptyMs = await cpuMs();
      await growTo(50);
      await bots.call("leave");
      return within("50 idle rooms: CPU a second, against none", "ms", await cpuMs(), emptyMs, null);
    },
  );
}
