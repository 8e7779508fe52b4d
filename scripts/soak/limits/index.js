// Tries each default limit just under, where it must work, and just over, where a named refusal must come quickly.
// All the while a witness plays in another room, and the server is held to a cap on its memory.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { buildGames, startServer, startWitness } from "../processes.js";
import doorCases, { capacityCases } from "./door-cases.js";
import messageCases from "./message-cases.js";
import roomCases from "./room-cases.js";
import stateCases from "./state-cases.js";
import timeCases from "./time-cases.js";
import { Trial } from "./trial.js";

const HEAP_FLAGS = ["--max-old-space-size=512"];
const RSS_MB = 1024;
const CASE_MS = 60_000;

/**
 * Each has a server of its own. `width` cases run side by side, and the witness may wait `pauseMs` for an update.
 * The largest state holds its process up while it is saved or loaded, though never until a link is given up.
 */
const GROUPS = [
  { cases: { ...timeCases, ...messageCases }, width: 5, pauseMs: 500 },
  { cases: roomCases, width: 1, pauseMs: 1500 },
  ...Object.entries(stateCases).map(([name, run]) => ({ cases: { [name]: run }, width: 1, pauseMs: 3000 })),
  { cases: doorCases, width: 1, pauseMs: 1000 },
  { cases: capacityCases, width: 1, pauseMs: 2000 },
];

/** Runs the cases whose names contain `wanted`, and throws if any fails. */
export async function tryLimits(wanted) {
  const puppet = new URL("./puppet.js", import.meta.url);
  const games = await buildGames({
    puppet: { entry: puppet, queue: { teams: 2 } },
    reloaded: { entry: puppet },
    rewinding: { entry: new URL("./rewinding-puppet.js", import.meta.url) },
    late: { entry: new URL("./late-puppet.js", import.meta.url) },
    slow: { entry: new URL("./slow-puppet.js", import.meta.url), graceMs: 10 * CASE_MS },
  });
  const verdicts = [];
  for (const { cases, ...group } of GROUPS) {
    const chosen = Object.entries(cases).filter(([name]) => name.includes(wanted));
    if (chosen.length > 0) verdicts.push(...(await runGroup(games, chosen, group)));
  }
  assert(verdicts.length > 0, `No limit's name contains "${wanted}".`);
  const held = verdicts.filter(Boolean).length;
  assert(held === verdicts.length, `${verdicts.length - held} of ${verdicts.length} limits failed.`);
  console.log(`All ${held} limits held, in ${Math.round(performance.now() / 1000)} s.`);
}

async function runGroup(games, cases, { width, pauseMs }) {
  const server = await startServer({ games, trustProxy: true }, HEAP_FLAGS);
  const verdicts = [];
  const witness = await startWitness(server.url, { room: "witness" });
  const lane = async () => {
    while (cases.length > 0) {
      const trial = new Trial(server, `case ${cases.length}.`);
      verdicts.push(await runCase(...cases.shift(), trial, witness, pauseMs));
    }
  };
  await Promise.all(Array.from({ length: width }, lane));
  await witness.stop();
  await server.stop();
  return verdicts;
}

async function runCase(name, run, trial, witness, mostPauseMs) {
  const startedAtMs = performance.now();
  const timeUp = sleep(CASE_MS, undefined, { ref: false }).then(() =>
    assert.fail(`It took over ${CASE_MS} ms.`),
  );
  try {
    await Promise.race([run(trial), timeUp]);
    const [pauseMs, rssMB] = [await witness.check(), await trial.server.call("peakRssMB")].map(Math.round);
    assert(pauseMs <= mostPauseMs, `The witness had no update for ${pauseMs} ms.`);
    assert(rssMB <= RSS_MB, `The server has reached ${rssMB} MB resident.`);
    const seconds = ((performance.now() - startedAtMs) / 1000).toFixed(1);
    console.log(
      `ok     ${name.padEnd(68)}${seconds.padStart(5)} s, witness paused ${pauseMs} ms, peak ${rssMB} MB`,
    );
    return true;
  } catch (error) {
    console.log(`FAILED ${name}\n${error.stack}\nThe server's log:\n${(await trial.readLog()).join("\n")}`);
    return false;
  } finally {
    trial.close();
  }
}
