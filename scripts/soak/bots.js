import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { WebSocket } from "ws";
import { connect } from "../../dist/client/index.js";
import { encodeClientMessage } from "../../dist/protocol/client-message.js";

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

/** A real client that plays by the rules for a while. Returns the transport that it ended on. */
export async function play(url, game, room, random) {
  const client = await connect(url, { game, room, transport: random() < 0.5 ? "websocket" : undefined });
  for (let n = 0, turns = 5 + random() * 60; n < turns; n++) {
    if (game === "world") client.addRPC(n % 4 ? "Move" : "Fire", n % 4 ? { x: random() } : { angle: n });
    else if (n % 4) client.send({ dx: random() });
    else client.sendEvent({ n, text: randomUUID() });
    await sleep(100);
  }
  if (client.status !== "connected")
    throw new Error(`An honest client is ${client.status}: ${client.error?.message}`);
  const { transport } = client.stats;
  client.leave();
  return transport;
}

/** A bare socket that joins and then misbehaves in one way. Returns which. */
export async function misbehave(url, game, room, random) {
  const socket = new WebSocket(`${url}/tickwork`).on("error", () => {});
  const send = (message) => socket.send(encodeClientMessage(message));
  const pick = (choices) => choices[Math.floor(random() * choices.length)];
  const sendJson = (json) => send({ kind: pick(["input", "event"]), tick: 0, json: Buffer.from(json) });
  const ways = {
    vanishes() {},
    async stalls() {
      socket.pause();
      await sleep(8000);
    },
    async "sends bad payloads"() {
      for (let left = 10; left > 0; left--) await sleep(30, sendJson(pick(BAD_JSON)));
    },
    "sends garbage": () => socket.send(Buffer.from(Array.from({ length: 40 }, () => random() * 256))),
    "sends too much": () => sendJson(`"${"x".repeat(20_000 + random() * 100_000)}"`),
    floods() {
      for (let left = 2500; left > 0; left--) send({ kind: "alive", eventsThrough: -1 });
    },
  };
  await once(socket, "open");
  const hello = {
    game,
    room,
    secret: randomUUID(),
    instance: "rogue",
    attempt: 0,
    firstEvent: 0,
    eventsThrough: -1,
  };
  send({ kind: "hello", hello });
  await sleep(300);
  const way = pick(Object.keys(ways));
  await ways[way]();
  await sleep(200);
  socket.terminate();
  return way;
}
