// Real WebSockets on loopback: a server in one process, and its bots in another.
import { execFileSync } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { median, timesBetter, within } from "../measure.js";
import { startChild } from "./calls.js";
import { TICK_RATE } from "./workload.js";

const ROOMS = 25;
const USUAL = { count: 100, players: 4 };
/** A tick runs only 1,500 times a second, so the compiler takes this long to finish with it. */
const WARM_UP_MS = 12_000;
/** With the settling, over ten seconds of play in all, so that each room takes a checkpoint. */
const ROUNDS = 6;
const SETTLE_MS = 700;
const SAMPLE_MS = 2000;

async function startServer(scenario) {
  const [host, bots] = await Promise.all(
    ["./host-process.js", "./bots-process.js"].map((file) => startChild(file, { ...USUAL, ...scenario })),
  );
  // Left to itself, Linux runs the bots on the server's core, in the middle of its ticks.
  if (process.platform === "linux")
    for (const [core, { pid }] of [host, bots].entries())
      execFileSync("taskset", ["-apc", `${core}`, `${pid}`]);
  const url = await host.call("url");
  return {
    host,
    bots,
    growTo: (rooms) => bots.call("growTo", url, rooms),
    stop: () => bots.stop().then(host.stop),
  };
}

async function withServer(scenario, use) {
  const server = await startServer(scenario);
  try {
    return await use(server);
  } finally {
    await server.stop();
  }
}

/** One server's turn: its bots come, play and go. */
async function sample({ host, bots, growTo }) {
  await growTo(ROOMS);
  await sleep(SETTLE_MS);
  const [bytesBefore, startMs] = [await bots.call("bytesIn"), performance.now()];
  const { cpuMsPerSecond, ticksPerSecond } = await host.call("measure", SAMPLE_MS);
  const kBPerSecond = ((await bots.call("bytesIn")) - bytesBefore) / (performance.now() - startMs);
  await bots.call("check");
  await bots.call("leave");
  // For each 60 ticks, so that nobody gains by running fewer.
  return { cpuMs: (cpuMsPerSecond / ticksPerSecond) * TICK_RATE, kBPerSecond };
}

/** CPU a room-second and bytes a client-second at 25 rooms. The servers take turns, so that a slow spell hits all. */
async function steady(scenarios) {
  const servers = await Promise.all(scenarios.map(startServer));
  try {
    // The compiler must also have seen players leave and come back.
    for (let visit = 0; visit < 4; visit++) {
      await Promise.all(servers.map(({ growTo }) => growTo(ROOMS)));
      await sleep(WARM_UP_MS / 3);
      await Promise.all(servers.map(({ bots }) => bots.call("leave")));
    }
    const samples = servers.map(() => []);
    for (let round = 0; round < ROUNDS; round++) {
      for (const [at, server] of servers.entries()) samples[at].push(await sample(server));
    }
    return samples.map((counted) => ({
      cpuMs: median(counted.map(({ cpuMs }) => cpuMs)),
      kBPerSecond: median(counted.map(({ kBPerSecond }) => kBPerSecond)),
    }));
  } finally {
    await Promise.all(servers.map(({ stop }) => stop()));
  }
}

/** What each of 25 more rooms holds, in kB. */
function memory(scenario) {
  return withServer(scenario, async ({ host, growTo }) => {
    const liveBytesAt = async (rooms) => {
      await growTo(rooms);
      await sleep(WARM_UP_MS / 2);
      // Across a whole checkpoint interval, in which a room's log grows and is cut.
      const samples = [];
      while (samples.length < 5) samples.push((await Promise.all([host.call("liveBytes"), sleep(2000)]))[0]);
      return samples.reduce((sum, bytes) => sum + bytes) / samples.length;
    };
    const before = await liveBytesAt(ROOMS);
    return ((await liveBytesAt(2 * ROOMS)) - before) / ROOMS / 1000;
  });
}

export default async function* ({ wanted }) {
  const title = `${ROOMS} rooms of 4`;
  for (const [kind, cpuTarget] of [
    ["room", 1.5],
    ["world", 2],
  ]) {
    const [ours, theirs] = [
      { contender: "tickwork", kind },
      { contender: "colyseus", kind },
    ];
    const name = `${title}, ${kind}`;
    if (wanted(`${name}: CPU`)) {
      const [mine, peer, unjournalled, floor] = await steady([
        ours,
        theirs,
        { ...ours, hasJournal: false },
        { contender: "bare" },
      ]);
      yield timesBetter(`${name}: CPU a room-second`, "ms", mine.cpuMs, peer.cpuMs, cpuTarget);
      yield within(`${name}: CPU against bare ws`, "ms", mine.cpuMs, floor.cpuMs, null);
      yield within(`${name}: CPU against no journal`, "ms", mine.cpuMs, unjournalled.cpuMs, 1.1);
      yield timesBetter(`${name}: bytes a client-second`, "kB", mine.kBPerSecond, peer.kBPerSecond);
    }
    if (wanted(`${name}: memory`))
      yield timesBetter(`${name}: memory a room`, "kB", await memory(ours), await memory(theirs), 2);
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
  yield await withServer({ contender: "tickwork", kind: "room" }, async ({ host, bots, growTo }) => {
    const cpuMs = async () => {
      await sleep(2000);
      // When a process goes quiet, V8 compacts its heap in two or three bursts, with or without rooms.
      const samples = [];
      while (samples.length < 9) samples.push((await host.call("measure", SAMPLE_MS)).cpuMsPerSecond);
      return median(samples);
    };
    const emptyMs = await cpuMs();
    await growTo(50);
    await bots.call("leave");
    return within("50 idle rooms: CPU a second, against none", "ms", await cpuMs(), emptyMs, null);
  });
}
