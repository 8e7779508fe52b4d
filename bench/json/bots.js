// Players in rooms of four, which count what they are sent.
import { once } from "node:events";
import { WebSocket } from "ws";
import { connect } from "../../dist/client/index.js";

const [url, protocol, players] = process.argv.slice(2);
const bots = await Promise.all(
  Array.from({ length: Number(players) }, (_, n) =>
    (protocol === "json" ? jsonBot : binaryBot)(`room ${n >> 2}`),
  ),
);
process.on("message", () => {
  const sum = (name) => bots.reduce((total, count) => total + count()[name], 0);
  process.send({ bytes: sum("bytes"), updates: sum("updates"), playing: sum("playing") });
});
process.send("ready");

async function jsonBot(room) {
  const socket = new WebSocket(`${url}/tickwork`, "tickwork.json", { skipUTF8Validation: true });
  const counts = { bytes: 0, updates: 0 };
  await once(socket, "open");
  socket.send(JSON.stringify({ type: "hello", room }));
  await once(socket, "message");
  socket.on("message", ({ length }) => {
    counts.bytes += length;
    counts.updates++;
  });
  return () => ({ ...counts, playing: Number(socket.readyState === WebSocket.OPEN) });
}

async function binaryBot(room) {
  const client = await connect(url, { room, transport: "websocket" });
  let updates = 0;
  client.on("state", () => updates++);
  return () => ({ bytes: client.stats.bytesIn, updates, playing: Number(client.status === "connected") });
}
