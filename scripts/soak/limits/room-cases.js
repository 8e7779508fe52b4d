// What one room may do, and what may wait for it and its players.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { elapsedUs } from "../../../bench/measure.js";
import { until } from "../until.js";
import { spin } from "./puppet.js";
import { QUICK_MS, range } from "./trial.js";

const MIB = 1024 * 1024;

const stopped = (client, withinMs) =>
  until(() => client.error?.code === "room-stopped", "the room stops", withinMs);

export default {
  async "tickMs: 250"(trial) {
    const roundsPerMs = 1e10 / Math.min(...range(5).map(() => elapsedUs(() => spin(1e7))));
    const { client, order } = await trial.connect();
    // As near as a count of rounds can come to a time.
    await order({ rounds: 170 * roundsPerMs });
    const rejected = [];
    client.on("rejected", (event) => rejected.push(event));
    client.sendEvent({ rounds: 500 * roundsPerMs });
    // A tick that did not have the processor to itself is tried up to three times, and so is its entry.
    await until(() => rejected.length === 1, "the slow event is rejected", 6 * QUICK_MS);
    await order({});
    await trial.logged(/tickMs/);
  },

  async "60 ticks in a row that throw"(trial) {
    const { client, order } = await trial.connect();
    await order({ breakFor: 59 });
    await order({});
    client.sendEvent({ breakFor: 60 });
    await stopped(client, 1000 + QUICK_MS);
  },

  async "1,024 events from the server that wait for a room"(trial) {
    const { client } = await trial.connect({ game: "reloaded" });
    client.sendEvent({ breakFor: 60 });
    await stopped(client, 1000 + QUICK_MS);
    const events = range(1025).map((n) => ({ n }));
    const failures = await trial.server.call("mail", "reloaded", trial.room, events);
    assert.deepEqual(failures, [...Array(1024).fill(null), "queue-full"]);
    await trial.server.call("reload", "reloaded");
    await until(() => client.state.mail === 1024, "the mended room takes them all");
  },

  async "timersPerRoom: 1,000"(trial) {
    const { client, order } = await trial.connect();
    await order({ timers: 1000 });
    const rejected = [];
    client.on("rejected", (event) => rejected.push(event));
    client.sendEvent({ timers: 1001 });
    await until(() => rejected.length === 1, "the event that sets one more is rejected", QUICK_MS);
    await order({ timers: 1000 });
  },

  async "requestsPerRoom: 1,024, and as many in a tick"(trial) {
    const { client, order } = await trial.connect();
    await order({ ask: ["echo", 1024] });
    await until(() => client.state.replies.ok === 1024, "each is answered");
    const rejected = [];
    client.on("rejected", (event) => rejected.push(event));
    client.sendEvent({ ask: ["echo", 1025] });
    await until(() => rejected.length === 1, "the event that asks for more is rejected", QUICK_MS);
    await order({ ask: ["hang", 1024] });
    await order({ ask: ["echo", 1] });
    await until(() => /requestsPerRoom/.test(Object.keys(client.state.replies)), "one more fails", QUICK_MS);
  },

  async "messageBytes, of a request"(trial) {
    const { client, order } = await trial.connect();
    for (const bytes of [16_384, 16_385]) await order({ ask: ["echo", 1, bytes - 2] });
    await until(() => Object.keys(client.state.replies).length === 2, "both get a reply", QUICK_MS);
    assert.equal(client.state.replies.ok, 1);
    assert.match(String(Object.keys(client.state.replies)), /messageBytes/);
  },

  async "64 KiB of a profile"(trial) {
    assert.equal(await trial.server.call("saveProfile", 65_536), null);
    assert.equal(await trial.server.call("saveProfile", 65_537), "profile-too-large");
  },

  async "logBytes: 16 MiB"(trial) {
    const { order } = await trial.connect({ game: "reloaded" });
    await order({ letters: MIB });
    const sizes = [];
    // Each reload adds a checkpoint.
    for (const _ of range(36)) {
      await trial.server.call("reload", "reloaded");
      sizes.push(Math.floor((await trial.server.call("journalBytes", "reloaded", trial.room)) / MIB));
    }
    assert.deepEqual(sizes.slice(0, 16), range(17).slice(1), "It dropped records below its limit.");
    const later = sizes.slice(16);
    assert(Math.min(...later) >= 8 && Math.max(...later) <= 17, `It kept these MiB: ${later}`);
  },

  async "sendQueueBytes: 1 MiB, of events for a player who is away"(trial) {
    const { order } = await trial.connect();
    const returnAfter = async (shouts) => {
      const away = await trial.join();
      away.close();
      for (const _ of range(shouts)) await order({ shout: MIB / 16 - 100 });
      const back = await trial.open();
      await back.greet({ ...away.hello, attempt: 1, eventsThrough: away.welcome.eventsThrough });
      return back;
    };
    const under = await returnAfter(16);
    await until(() => under.events.length === 2 * 16, "it has every event that it missed");
    await trial.refused(await returnAfter(17), "too-slow");
  },

  async "sendQueueBytes: 1 MiB, of updates for a player who does not read"(trial) {
    const link = await trial.join();
    const updateBytes = 8 * 20_000;
    link.sendJson("event", `{"noise":${updateBytes / 8}}`);
    const stallWhile = async (wait) => {
      link.stall();
      await wait();
      link.resume();
    };
    await stallWhile(() => sleep(90));
    await sleep(300);
    assert.equal(link.snapshots, 1, "It was skipped ahead below its limit.");
    const queuedBytes = () => trial.server.call("queuedBytes", "puppet", trial.room);
    await stallWhile(async () => {
      // The system's own buffers fill first.
      await until(async () => (await queuedBytes()) > MIB, "its queue is full");
      await sleep(500);
      assert((await queuedBytes()) <= MIB + 2 * updateBytes, "Its queue went on growing.");
    });
    await until(() => link.snapshots === 2, "it is skipped ahead");
    link.sendJson("event", '{"noise":0}');
    await trial.echoed(link, [null, null]);
  },

  async "maxPeers, and spectatorsPerRoom: 64"(trial) {
    await Promise.all(range(8).map(() => trial.join()));
    await trial.turnedAway("room-full");
    await Promise.all(range(64).map(() => trial.join({ spectate: true })));
    await trial.turnedAway("room-full", { spectate: true });
  },
};
