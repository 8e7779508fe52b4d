// How large one room's state may be.
import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { until } from "../until.js";
import { QUICK_MS, range } from "./trial.js";

const MIB = 1024 * 1024;
const STEPS = 24;

/** The largest state is joined, resumed and migrated whole. An order that would add to it is dropped alone. */
async function tryState(trial, { orders, tooMuch, complaint, measure, size }) {
  const game = "reloaded";
  const { client, order } = await trial.connect({ game });
  for (const fields of orders) await order(fields);
  client.sendEvent(tooMuch);
  await trial.logged(complaint, 2 * QUICK_MS);
  await order({});
  await trial.server.call("release", game, trial.room);
  await until(() => client.status !== "connected", "the room is released");
  await until(() => client.status === "connected", "the room is resumed");
  await trial.server.call("reload", game);
  await order({});
  assert.equal(measure(client.state.load), size);
}

/** It grows to 99% of the limit in steps, as making all of it in one tick would run past tickMs. */
function tryBytes(trial, kind, bytesEach) {
  const step = Math.floor((0.99 * 16 * MIB) / bytesEach / STEPS);
  return tryState(trial, {
    orders: range(STEPS).map(() => ({ [kind]: step })),
    tooMuch: { [kind]: Math.ceil((0.02 * 16 * MIB) / bytesEach) },
    complaint: /stateBytes/,
    measure: (load) => (kind === "numbers" ? load.flat() : load).length,
    size: step * STEPS,
  });
}

const depthOf = (list) => (list ? 1 + depthOf(list[0]) : 0);

export default {
  "stateBytes: 16 MiB, of text": (trial) => tryBytes(trial, "letters", 1),
  "stateBytes: 16 MiB, of numbers": (trial) => tryBytes(trial, "numbers", 8),
  // Each value counts 8 bytes, and each key its letters.
  "stateBytes: 16 MiB, of entities": (trial) => tryBytes(trial, "entities", 5 * 8 + 6),
  // 32 ticks are kept. New numbers in each make them all different.
  "stateBytes: 16 MiB, of history": async (trial) => {
    const { client, order } = await trial.connect({ game: "rewinding" });
    const count = (16 * MIB) / 32 / 8;
    await order({ noise: Math.floor(0.99 * count) });
    const { tick } = client;
    await until(() => client.tick > tick + 40, "the history is full");
    await order({ noise: 0 });
    client.sendEvent({ numbers: Math.ceil(0.02 * count) });
    await trial.logged(/history\(state\) is larger than 524288 bytes/, 2 * QUICK_MS);
    await order({});
    assert.equal(client.state.load.length, Math.floor(0.99 * count));
  },
  "logBytes: 16 MiB, of inputs that wait for delayed spectators": async (trial) => {
    const { order } = await trial.connect({ game: "late" });
    const { client: spectator } = await trial.connect({ game: "late", spectate: true });
    const send = (mib) => {
      const events = range(mib * 64).map((n) => ({ padding: randomBytes(8000).toString("hex"), n }));
      return trial.server.call("mail", "late", trial.room, events);
    };
    await send(15);
    await until(() => spectator.state.mail === 15 * 64, "the spectator has seen it all");
    assert.deepEqual([spectator.status, await trial.readLog()], ["connected", []]);
    for (const mib of [9, 9]) await send(mib);
    await trial.logged(/spectators skip them/, 2 * QUICK_MS);
    await until(() => spectator.state.mail === 33 * 64, "the spectator has skipped ahead");
    await order({});
  },
  // The state's root is its first level.
  "stateDepth: 64": (trial) =>
    tryState(trial, {
      orders: [{ depth: 63 }],
      tooMuch: { depth: 64 },
      complaint: /nested more than 64 deep/,
      measure: depthOf,
      size: 63,
    }),
};
