import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { connect } from "../../../dist/client/index.js";
import { BareLink, TRANSPORTS } from "../bare-link.js";

const BAD_JSON = [
  "null",
  "7",
  '"text"',
  "[]",
  '{"dx":"far"}',
  '{"__proto__":{"n":1}}',
  '["SetPhase",{}]',
  "{",
  "[".repeat(99),
];

const pick = (choices, random) => choices[Math.floor(random() * choices.length)];

const MISDEEDS = {
  vanishes() {},
  async stalls(link) {
    link.stall();
    await sleep(8000);
  },
  async "sends bad payloads"(link, random) {
    for (let left = 10; left > 0; left--)
      await sleep(30, link.sendJson(pick(["input", "event"], random), pick(BAD_JSON, random)));
  },
  "sends garbage": (link, random) => link.sendBytes(Uint8Array.from({ length: 40 }, () => random() * 256)),
  "sends too much": (link, random) => link.sendJson("event", `"${"x".repeat(20_000 + random() * 100_000)}"`),
  floods(link) {
    for (let left = 2500; left > 0; left--) link.send({ kind: "alive", eventsThrough: -1 });
  },
};

/** Everything that a bot can do, by each transport. A run must have seen all of them. */
export const VISITS = ["plays", ...Object.keys(MISDEEDS)].flatMap((deed) =>
  TRANSPORTS.map((transport) => `${deed} by ${transport}`),
);

/** A real client that plays by the rules for a while, and leaves. */
export async function play(url, game, room, random) {
  const client = await connect(url, { game, room, transport: pick([...TRANSPORTS, undefined], random) });
  const { transport } = client.stats;
  for (let n = 0, turns = 5 + random() * 60; n < turns; n++) {
    if (game === "world") client.addRPC(n % 4 ? "Move" : "Fire", n % 4 ? { x: random() } : { angle: n });
    else if (n % 4) client.send({ dx: random() });
    else client.sendEvent({ n, text: randomUUID() });
    await sleep(100);
    assert.equal(
      client.status,
      "connected",
      `${game} "${room}", ${transport}: ${client.error?.message ?? "dropped"}`,
    );
  }
  client.leave();
  return `plays by ${transport}`;
}

/** A bare link that joins, and then misbehaves in one way. */
export async function misbehave(url, game, room, random) {
  const [transport, deed] = [pick(TRANSPORTS, random), pick(Object.keys(MISDEEDS), random)];
  const link = await BareLink.open(url, { transport });
  const status = await link.greet({ game, room });
  if (status === "welcome") await MISDEEDS[deed](link, random);
  await sleep(200);
  link.close();
  return status === "welcome" ? `${deed} by ${transport}` : status;
}
