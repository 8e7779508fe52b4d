import assert from "node:assert/strict";
import { Room, Server } from "@colyseus/core";
import { Encoder, schema, t } from "@colyseus/schema";
import { WebSocketTransport } from "@colyseus/ws-transport";
import { seededRandom } from "../measure.js";
import { move, spawn, steer, TICK_RATE } from "./workload.js";

const Stick = schema({ x: t.float32(), y: t.float32() });

/** Its binary inputs, and one patch straight after each step. Its fixed timestep would skip a heartbeat now and then. */
export async function serve({ kind, count }, onTick) {
  const number = kind === "world" ? t.float32 : t.float64;
  const Entity = schema({ x: number(), y: number(), vx: number(), vy: number(), hp: t.uint8() });
  const State = schema({ entities: t.array(Entity) });
  const random = seededRandom(count);
  Encoder.BUFFER_SIZE = Math.max(Encoder.BUFFER_SIZE, 64 * count);
  class Game extends Room {
    state = new State();
    inputs = this.defineInput(Stick);

    onCreate() {
      // Reading entities from a plain array spares Colyseus the proxy around its own.
      const entities = Array.from({ length: count }, () => new Entity(spawn(random)));
      for (const entity of entities) this.state.entities.push(entity);
      this.setTimestep(() => {
        for (let seat = 0; seat < this.clients.length; seat++) {
          for (const stick of this.inputs.get(this.clients[seat].sessionId)) steer(entities[seat], stick);
        }
        for (const entity of entities) move(entity);
        this.broadcastPatch();
        onTick();
      }, 1000 / TICK_RATE);
      this.patchRate = null;
    }
  }
  const transport = new WebSocketTransport();
  const server = new Server({ transport, greet: false, gracefullyShutdown: false });
  server.define("game", Game).filterBy(["room"]);
  await server.listen(0, "127.0.0.1");
  return `http://127.0.0.1:${transport.server.address().port}`;
}

async function enter(url, key) {
  // Its client prefers the global, and `ws` is the cheaper, as for our bots.
  globalThis.WebSocket = undefined;
  const { Client } = await import("@colyseus/sdk");
  const room = await new Client(url).joinOrCreate("game", { room: key });
  await new Promise((resolve) => room.onStateChange.once(resolve));
  const input = room.input({ type: Stick });
  const send = (stick) => {
    Object.assign(input.data, stick);
    input.send();
  };
  return { room, send, leave: () => room.leave() };
}

export async function joinAndDecode(url, key, { count }) {
  const { room, ...bot } = await enter(url, key);
  const xs = () => room.state.entities.map(({ x }) => x);
  const first = xs();
  let bytes = 0;
  room.connection.transport.ws.on("message", (data) => {
    bytes += data.byteLength;
  });
  return {
    ...bot,
    bytesIn: () => bytes,
    check: () => assert(xs().filter((x, at) => x !== first[at]).length > 0.9 * count),
  };
}

export async function joinBlind(url, key) {
  const { room, ...bot } = await enter(url, key);
  room.connection.transport.ws.onmessage = () => {};
  return { ...bot, check: () => assert(room.connection.isOpen) };
}
