// Three kinds of game on real WebSockets on loopback. Each server is measured from outside, with all its processes.
import assert from "node:assert/strict";
import { availableParallelism } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { timesBetter, within } from "../measure.js";
import { climb } from "./climb.js";
import { GAMES } from "./games/rules.js";
import { startRig } from "./rig.js";

/** Ours are compared with one Colyseus server for each game. */
const CASES = [
  { name: "table", game: "table", cpuTarget: 2 },
  { name: "action as a room", game: "action", cpuTarget: 2.5 },
  { name: "action as a world", game: "action", isWorld: true, cpuTarget: 2.5 },
  { name: "crowd with a view", game: "crowd", hidesBy: "view", cpuTarget: 4 },
  { name: "crowd with interest, as a room", game: "crowd", hidesBy: "interest", cpuTarget: 8 },
  { name: "crowd with interest, as a world", game: "crowd", isWorld: true, cpuTarget: 8 },
  { name: "corner with a view", game: "corner", hidesBy: "view" },
  { name: "corner with interest, as a room", game: "corner", hidesBy: "interest" },
  { name: "corner with interest, as a world", game: "corner", isWorld: true },
];
const MEMORY_TARGET = 2;
const CORES_TARGET = 1.7;
const WARM_UP_MS = 5000;
const SETTLE_MS = 1000;
/** Over ten seconds in all, which is how often our rooms take a checkpoint. */
const [ROUNDS, SAMPLE_MS] = [3, 3400];
const MEMORY_SAMPLES = 3;
const BRIEF = { warmUpMs: 3000, sampleMs: 2000 };

/** Gives the compiler its time. With `weighs`, it returns what each room adds, from half as many to half as many again. */
async function warmUp(rig, rooms, weighs) {
  const liveBytesAt = async (count, waitMs) => {
    await rig.growTo(count);
    await sleep(waitMs);
    // A room's log grows from one checkpoint to the next, and the samples span that time.
    let sum = 0;
    for (let taken = 0; taken < MEMORY_SAMPLES; taken++) {
      await sleep(taken > 0 ? SAMPLE_MS : 0);
      sum += await rig.liveBytes();
    }
    return sum / MEMORY_SAMPLES;
  };
  let roomBytes;
  if (weighs) {
    const before = await liveBytesAt(rooms / 2, WARM_UP_MS);
    roomBytes = ((await liveBytesAt(1.5 * rooms, 2 * SETTLE_MS)) - before) / rooms;
  } else await rig.growTo(rooms).then(() => sleep(WARM_UP_MS));
  await rig.checkAndLeave();
  return roomBytes;
}

/** One server's turn: its bots come, play and go. */
async function sample(rig, { rooms, tickRate }, isBrief) {
  await rig.growTo(rooms);
  await sleep(isBrief ? BRIEF.warmUpMs : SETTLE_MS);
  const measured = await rig.measure(isBrief ? BRIEF.sampleMs : SAMPLE_MS);
  await rig.checkAndLeave();
  if (tickRate) assert(measured.fewestPackets > 0.8 * measured.packets, "a bot missed its updates");
  return measured;
}

function summarize(samples, { rooms, tickRate }) {
  const total = (key) => samples.reduce((sum, measured) => sum + measured[key], 0);
  // A second of play is `tickRate` updates, so that nobody gains by sending fewer.
  const seconds = tickRate ? total("packets") / tickRate : total("seconds");
  return {
    cpuMs: total("cpuMs") / seconds / rooms,
    botsCpuMs: total("botsCpuMs") / total("seconds") / rooms,
    kB: total("bytes") / seconds / 1000,
    updates: total("packets") / total("seconds"),
    residentMB: total("residentBytes") / samples.length / 1e6,
  };
}

/** The servers take turns, so that a slow spell of the machine hits all. */
async function compare(game, scenarios, isBrief) {
  const rigs = [];
  try {
    const roomBytes = [];
    for (const scenario of scenarios) {
      rigs.push(await startRig({ game, ...scenario }));
      const weighs = GAMES[game].rooms > 1 && scenario.contender !== "bare";
      if (!isBrief) roomBytes.push(await warmUp(rigs.at(-1), GAMES[game].rooms, weighs));
    }
    const samples = rigs.map(() => []);
    for (let round = 0; round < (isBrief ? 1 : ROUNDS); round++) {
      for (const [at, rig] of rigs.entries()) samples[at].push(await sample(rig, GAMES[game], isBrief));
    }
    return samples.map((taken, at) => ({ ...summarize(taken, GAMES[game]), roomBytes: roomBytes[at] }));
  } finally {
    await Promise.all(rigs.map((rig) => rig.stop()));
  }
}

function* rowsOf({ name, cpuTarget }, ours, theirs, floor) {
  yield timesBetter(`${name}: CPU a room-second`, "ms", ours.cpuMs, theirs.cpuMs, cpuTarget);
  if (floor) yield within(`${name}: CPU against bare ws`, "ms", ours.cpuMs, floor.cpuMs, null);
  if (ours.roomBytes !== undefined) {
    const [ourKB, theirKB] = [ours.roomBytes / 1000, theirs.roomBytes / 1000];
    yield timesBetter(`${name}: live memory a room`, "kB", ourKB, theirKB, MEMORY_TARGET);
  }
  yield timesBetter(`${name}: resident memory of the server`, "MB", ours.residentMB, theirs.residentMB);
  yield timesBetter(`${name}: bytes a client-second`, "kB", ours.kB, theirs.kB);
  yield within(`${name}: packets a client-second`, "", ours.updates, theirs.updates, null);
  yield within(`${name}: the bots' CPU a room-second`, "ms", ours.botsCpuMs, theirs.botsCpuMs, null);
}

async function* rowsOfCores() {
  const [one, all] = [await climb(1, 1), await climb(undefined, availableParallelism())];
  console.log(`With one worker, ${one.ending}.\nBy default, ${all.ending}.`);
  const row = timesBetter(
    "cores: heavy rooms held, against one worker",
    "",
    one.rooms,
    all.rooms,
    CORES_TARGET,
  );
  yield { ...row, ours: all.rooms, peer: one.rooms };
}

/** No peer takes part: the target is that one core is enough, and that every update arrives. */
async function* rowsOfThrong(isBrief) {
  const [ours] = await compare("throng", [{ contender: "tickwork", hidesBy: "interest" }], isBrief);
  yield within("throng of 500: CPU a second", "ms", ours.cpuMs, 1000, 1);
  yield within("throng of 500: packets a client-second", "", ours.updates, GAMES.throng.tickRate, null);
}

export default async function* ({ wanted, isBrief }) {
  if (process.platform !== "linux") throw new Error("The server suite reads /proc, and so needs Linux.");
  for (const game of Object.keys(GAMES)) {
    const cases = CASES.filter((known) => known.game === game && wanted(known.name));
    if (cases.length === 0) continue;
    const scenarios = [
      { contender: "colyseus" },
      ...cases.map(({ isWorld, hidesBy }) => ({ contender: "tickwork", isWorld, hidesBy })),
      ...(isBrief || game === "corner" ? [] : [{ contender: "bare" }]),
    ];
    const [theirs, ...others] = await compare(game, scenarios, isBrief);
    for (const [at, known] of cases.entries()) yield* rowsOf(known, others[at], theirs, others[cases.length]);
  }
  if (wanted("throng")) yield* rowsOfThrong(isBrief);
  if (wanted("cores")) yield* rowsOfCores();
}
