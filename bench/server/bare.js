// The floor: `ws` alone, carrying messages of the size of ours, and no game.
import { once } from "node:events";
import { WebSocket, WebSocketServer } from "ws";
import { GAMES } from "./games/rules.js";
import { startTicker } from "./ticker.js";

const UPDATE_BYTES = { table: 8, action: 2200, crowd: 4000 };

export async function serve({ game }) {
  const { tickRate } = GAMES[game];
  const update = Buffer.alloc(UPDATE_BYTES[game]);
  const server = new WebSocketServer({ port: 0, host: "127.0.0.1" });
  const rooms = new Map();
  server.on("connection", (socket, { url }) => {
    const room = rooms.get(url) ?? new Set();
    rooms.set(url, room.add(socket));
    socket.on("close", () => room.delete(socket));
    socket.on("message", () => {
      if (!tickRate) for (const member of room) member.send(update);
    });
  });
  if (tickRate)
    startTicker(tickRate, () => {
      for (const socket of server.clients) socket.send(update);
    });
  await once(server, "listening");
  return `ws://127.0.0.1:${server.address().port}`;
}

export async function joinBlind(url, room, _scenario, onPacket) {
  const socket = new WebSocket(`${url}/${room}`).on("message", (bytes) => onPacket(bytes.length));
  await once(socket, "open");
  return {
    send: (data) => socket.send(Buffer.from(JSON.stringify(data))),
    isOpen: () => socket.readyState === WebSocket.OPEN,
    leave: () => socket.close(),
  };
}
