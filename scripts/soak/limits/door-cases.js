// Who gets in, and how many.
import assert from "node:assert/strict";
import { listRooms } from "../../../dist/client/index.js";
import { until } from "../until.js";
import { range } from "./trial.js";

/** Does `work` for each number below `count`, so many at a time. */
async function inParallel(count, width, work) {
  let next = 0;
  const lane = async () => {
    while (next < count) await work(next++);
  };
  await Promise.all(range(width).map(lane));
}

/** Checks that what came at once was let in up to the limit, and beyond it only as far as the rate refills. */
async function tryPerMinute(limit, [accepted, refused], attempt) {
  const startedAtMs = performance.now();
  const statuses = await Promise.all(range(Math.ceil(1.1 * limit)).map(attempt));
  const refill = (limit * (performance.now() - startedAtMs)) / 60_000;
  const passed = statuses.filter((status) => status === accepted).length;
  assert.deepEqual(new Set(statuses), new Set([accepted, refused]));
  assert(passed >= limit && passed <= limit + refill, `${passed} got through.`);
}

export default {
  async "a room's key: 128 characters"(trial) {
    await trial.join({ room: "k".repeat(128) });
    await trial.turnedAway("bad-room-key", { room: "k".repeat(129) });
  },

  async "an account's id: 128 characters"(trial) {
    await trial.join({ token: "u".repeat(128) });
    await trial.turnedAway("unauthenticated", { token: "u".repeat(129) });
  },

  async "a party: a key of 128 characters, and a team's size"(trial) {
    const queueing = (length, size) => ({
      room: "",
      find: { kind: "queue", party: { key: "p".repeat(length), size } },
    });
    assert.equal(await (await trial.open()).greet(queueing(128, 4)), "waiting");
    await trial.turnedAway("bad-search", queueing(129, 4));
    await trial.turnedAway("bad-search", queueing(128, 5));
  },

  async "a listing: 500 rooms, 32 conditions, 64 values"({ server: { url } }) {
    const whereOf = (count, value) => Object.fromEntries(range(count).map((name) => [name, value]));
    const queries = (more) => [
      { game: "slow", limit: 500 + more },
      { where: whereOf(32 + more, 0) },
      { where: whereOf(1, range(64 + more)) },
    ];
    for (const query of queries(0)) assert.deepEqual(await listRooms(url, query), []);
    for (const query of queries(1)) await assert.rejects(listRooms(url, query), { code: "bad-search" });
  },

  async "a room's status: 1,024 bytes"(trial) {
    const { order } = await trial.connect({ room: undefined, find: { kind: "listed" } });
    const statusOf = async () => (await listRooms(trial.server.url))[0]?.status;
    await order({ letters: 1022 });
    await until(async () => (await statusOf())?.length === 1022, "its status is listed");
    await order({ letters: 1 });
    await trial.logged(/1025 bytes of JSON, and the limit is 1024/);
    await until(async () => (await statusOf()) === undefined, "its status is dropped");
  },

  async "wrongCodesPerAddressPerMinute: 30"(trial) {
    const guess = async (address) =>
      (await trial.open({ address })).greet({ room: "BCDF-GHJK", create: false });
    await tryPerMinute(30, ["no-such-room", "too-many-guesses"], () => guess("127.1.0.1"));
    assert.equal(await guess("127.1.0.2"), "no-such-room");
  },

  async "connectionsPerAddress: 2,048"(trial) {
    const address = "127.2.0.1";
    const links = [];
    await inParallel(2048, 256, async (n) => {
      const link = await trial.open({ address });
      links.push({ link, status: link.greet({ game: "slow", room: `crowd ${n >> 3}` }) });
    });
    for (const { status } of links) assert.equal(await status, "welcome");
    await trial.turnedAway("too-many-connections", {}, { address });
    await trial.join({}, { address: "127.2.0.2" });
    assert(links.every(({ link }) => link.isOpen));
  },

  async "newRoomsPerAddressPerMinute: 600"(trial) {
    const links = [];
    await inParallel(660, 256, async () => links.push(await trial.open({ address: "127.3.0.1" })));
    await tryPerMinute(600, ["welcome", "too-many-rooms"], (n) =>
      links[n].greet({ game: "slow", room: `new ${n}` }),
    );
    await trial.join({}, { address: "127.3.0.2" });
  },
};

/** It needs a server of its own: empty rooms from other cases would make way for the one too many. */
export const capacityCases = {
  async "watchers: 10,000"(trial) {
    const links = [];
    await inParallel(10_000, 256, async (n) => {
      const link = await trial.open({ address: `127.5.0.${n % 250}` });
      assert.equal(await link.greet({ room: "", watch: {} }), "rooms");
      links.push(link);
    });
    await trial.turnedAway("too-many-connections", { room: "", watch: {} });
    assert(links.every((link) => link.isOpen));
  },

  async "rooms: 10,000"(trial) {
    const { call } = trial.server;
    // The slow game keeps a dropped player's place, and so its room, for longer than this takes.
    await inParallel(10_000 - (await call("rooms")), 1000, async (n) => {
      const link = await trial.join(
        { game: "slow", room: `one of many ${n}` },
        { address: `127.4.0.${n % 250}` },
      );
      link.close();
    });
    assert.equal(await call("rooms"), 10_000);
    await trial.turnedAway("too-many-rooms", { room: "one too many" });
    assert.equal(await call("create", "slow", "one too many"), "too-many-rooms");
    await trial.join({ game: "slow", room: "one of many 0" });
  },
};
