// The floor: `ws` alone, with as many messages each way and no game.
import assert from "node:assert/strict";
import { once } from "node:events";
import { WebSocket, WebSocketServer } from "ws";
import { TICK_RATE } from "./workload.js";

const UPDATE = Buffer.alloc(60);

export async function serve(_scenario, onTick) {
  const server = new WebSocketServer({ port: 0, host: "127.0.0.1" });
  const rooms = new Map();
  server.on("connection", (socket, { url }) => {
    rooms.set(url, [...(rooms.get(url) ?? []), socket]);
    socket.on("message", () => {});
    socket.on("close", () => {
      const others = rooms.get(url).filter((other) => other !== socket);
      if (others.length > 0) rooms.set(url, others);
      else rooms.delete(url);
    });
  });
  let dueMs = performance.now();
  const tick = () => {
    for (const room of rooms.values()) {
      for (const socket of room) socket.send(UPDATE);
      onTick();
    }
    dueMs += 1000 / TICK_RATE;
    setTimeout(tick, Math.max(0, dueMs - performance.now()));
  };
  tick();
  await once(server, "listening");
  return `ws://127.0.0.1:${server.address().port}`;
}

export async function joinBlind(url, room) {
  const socket = new WebSocket(`${url}/${room}`);
  await once(socket, "message");
  return {
    send: (stick) => socket.send(Buffer.from(JSON.stringify(stick))),
    check: () => assert.equal(socket.readyState, WebSocket.OPEN),
    leave: () => socket.close(),
  };
}
