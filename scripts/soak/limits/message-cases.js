// What one client may send.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { TRANSPORTS } from "../bare-link.js";
import { range } from "./trial.js";

const KIB = 1024;
const ofBytes = (bytes, n = 0) => `{"n":${n},"pad":"`.padEnd(bytes - 2, "x").concat('"}');
const ofDepth = (depth) => `{"n":0,"in":${"[".repeat(depth - 1)}${"]".repeat(depth - 1)}}`;

const overEitherTransport = {
  async "messageBytes: 16 KiB"(trial, join) {
    const [link, far] = [await join(), await join()];
    link.sendJson("event", ofBytes(16 * KIB));
    await trial.echoed(link, [0]);
    link.sendJson("event", ofBytes(16 * KIB + 1));
    await trial.refused(link, "message-too-large");
    far.sendJson("event", ofBytes(1024 * KIB));
    await trial.refused(far, "message-too-large");
  },

  async "messageDepth: 32"(trial, join) {
    const link = await join();
    link.sendJson("event", ofDepth(32));
    await trial.echoed(link, [0]);
    link.sendJson("event", ofDepth(33));
    await trial.refused(link, "message-too-deep");
  },

  "messagesPerSecond: 240, and 7 s of them at once": (trial, join) =>
    tryRate(trial, join, { json: "0", perSecond: 240 }),

  "bytesPerSecond: 64 KiB, and 7 s of them at once": (trial, join) =>
    tryRate(trial, join, { json: ofBytes(KIB - 2), perSecond: 64, extra: 16 }),

  "1,024 events that no tick has taken": (trial, join) => tryWindow(trial, join, 1024, 32),

  "256 KiB of events that no tick has taken": (trial, join) => tryWindow(trial, join, 16, 16 * KIB),
};

/** `extra` is what the burst holds beyond 7 seconds' worth. */
async function tryRate(trial, join, { json, perSecond, extra = 0 }) {
  const [under, over] = [await join(), await join()];
  const send = (link, count) => range(count).map(() => link.sendJson("input", json));
  // Pongs count too.
  send(under, 7 * perSecond + extra - 3);
  for (const _ of range(4)) send(under, await sleep(250, Math.floor(0.95 * 0.25 * perSecond)));
  under.sendJson("event", '{"n":0}');
  await trial.echoed(under, [0]);
  // The burst, and all that comes back to it while a refusal may take.
  send(over, 8 * perSecond + extra);
  await trial.refused(over, "rate-limit");
}

/** A welcome or an echo comes with a tick, so in the slow game the next is then a second away. */
async function tryWindow(trial, join, count, bytes) {
  const link = await join({ game: "slow" });
  for (const n of range(count)) link.sendJson("event", ofBytes(bytes, n));
  await trial.echoed(link, range(count));
  const over = await join({ game: "slow" });
  for (const n of range(count + 1)) over.sendJson("event", ofBytes(bytes, n));
  await trial.refused(over, "rate-limit");
}

export default {
  ...Object.fromEntries(
    Object.entries(overEitherTransport).flatMap(([name, run]) =>
      TRANSPORTS.map((transport) => [
        `${name}, by ${transport}`,
        (trial) => run(trial, (hello) => trial.join(hello, { transport })),
      ]),
    ),
  ),

  async "4 MiB of events waiting in a client"(trial) {
    const { client } = await trial.connect();
    const heard = [];
    client.on("event", ([, n]) => heard.push(n));
    for (const n of range(256)) client.sendEvent(JSON.parse(ofBytes(16 * KIB, n)));
    assert.throws(() => client.sendEvent(0), { code: "queue-full" });
    // All of it would take a minute. It paces itself, and is not refused.
    await sleep(2000);
    assert.deepEqual([client.status, heard], ["connected", range(Math.max(4, heard.length))]);
  },

  async "30 inputs that make the tick throw"(trial) {
    // Only somebody who sends what works shows that the game is not at fault.
    await trial.join();
    const [under, over] = [await trial.join(), await trial.join()];
    const offend = async (link, count) => {
      for (const _ of range(count)) await sleep(40, link.sendJson("event", '{"boom":true}'));
    };
    await Promise.all([offend(under, 30), offend(over, 36)]);
    under.sendJson("event", '{"n":0}');
    await trial.echoed(under, [0]);
    await trial.refused(over, "faulty-input");
  },
};
