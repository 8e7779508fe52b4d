// How long the server waits for a client.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { until } from "../until.js";
import { QUICK_MS } from "./trial.js";

const MARGIN_MS = 500;

/** Silence is counted from when the next pong was due, which is up to `pingMs` after the last. */
async function trySilence(trial, order, pingMs) {
  const link = await trial.join();
  link.stall();
  await sleep(5000 - MARGIN_MS);
  link.resume();
  link.sendJson("event", JSON.stringify({ ...order, n: 0 }));
  await trial.echoed(link, [0]);
  link.stall();
  await sleep(pingMs + 5000 + MARGIN_MS);
  link.resume();
  await trial.refused(link, "too-slow");
}

export default {
  async "handshakeMs: 5 s"(trial) {
    const [under, over] = [await trial.open(), await trial.open()];
    await sleep(5000 - MARGIN_MS);
    assert.equal(await under.greet({ room: trial.room }), "welcome");
    await trial.refused(over, "handshake-timeout", MARGIN_MS + QUICK_MS);
  },

  "5 s of silence, in a busy room": (trial) => trySilence(trial, { noise: 1 }, 1000),
  "5 s of silence, in a sleeping room": (trial) => trySilence(trial, {}, 4000),

  async "graceMs: 10 s"(trial) {
    const { client } = await trial.connect();
    const [under, over] = [await trial.join(), await trial.join()];
    under.close();
    over.close();
    await sleep(10_000 - MARGIN_MS);
    await trial.join({ ...under.hello, attempt: 1 });
    await until(() => client.state.leaves[over.welcome.id], "a player times out", MARGIN_MS + QUICK_MS);
    assert.deepEqual({ ...client.state.leaves }, { [over.welcome.id]: "timeout" });
  },
};
