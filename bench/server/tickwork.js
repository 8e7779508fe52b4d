import { randomUUID } from "node:crypto";
import { copyFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { WebSocket } from "ws";
import { connect } from "../../dist/client/index.js";
import { encodeClientMessage } from "../../dist/core/protocol/client-message.js";
import { STAMP_PERIOD } from "../../dist/core/protocol/input-queue.js";
import { ServerPacketReader } from "../../dist/core/protocol/server-packet.js";
import { GAMES } from "./games/rules.js";

const SCHEMA = {
  components: {
    Body: { x: "float64", y: "float64", vx: "float64", vy: "float64", hp: "uint8" },
    Pilot: { slot: "uint8" },
  },
  inputs: { Move: { x: "float32", y: "float32" } },
  heldInputs: ["Move"],
  filters: { Bodies: { include: ["Body"] } },
};
const CONTROL_OR_PING = 0x60;
const gameFile = (file) => join(import.meta.dirname, "games", file);

async function load({ game, isWorld }) {
  const { loadGame } = await import("../../dist/tools/testing/index.js");
  if (!isWorld) return loadGame(gameFile(`${game}.js`));
  const { generate } = await import("../../dist/tools/codegen/generate.js");
  const { withSchemaFile } = await import("../ecs/generated.js");
  return withSchemaFile(SCHEMA, (schema) => {
    const beside = (file) => join(dirname(schema), file);
    generate(schema);
    for (const file of ["world.js", "rules.js"]) copyFileSync(gameFile(file), beside(file));
    writeFileSync(beside("name.js"), `export default "${game}";`);
    return loadGame(beside("world.js"));
  });
}

/** A server with its default settings, and its journal on a real disk. */
export async function serve(scenario) {
  const { createServer } = await import("../../dist/tools/server/index.js");
  const server = await createServer({ games: { game: await load(scenario) }, data: scenario.folder });
  return server.listen({ port: 0 });
}

export async function joinAndDecode(url, room, { game, isWorld }) {
  const client = await connect(url, { room, transport: "websocket" });
  const entitiesOf = ({ Body, Bodies }) =>
    Array.from(Bodies, (id) => {
      const { x, y, vx, vy } = Body.getCursor(id);
      return { id, x, y, vx, vy };
    });
  return {
    send(data) {
      if (game === "table") client.sendEvent(data);
      else if (isWorld) client.addRPC("Move", data);
      else client.send(data);
    },
    read: () => (isWorld ? { entities: entitiesOf(client.state) } : structuredClone(client.state)),
    isOpen: () => client.status === "connected",
    leave: client.leave,
  };
}

export function joinBlind(url, room, { game, isWorld }, onPacket) {
  const socket = new WebSocket(`${url}/tickwork`);
  const reader = new ServerPacketReader();
  const send = (message) => socket.send(encodeClientMessage(message));
  const hello = { room, secret: randomUUID(), instance: "bot", attempt: 0, firstEvent: 0, eventsThrough: -1 };
  const bot = {
    send(data) {
      const json = Buffer.from(JSON.stringify(isWorld ? { Move: data } : data));
      // As the real client stamps an input.
      const stamp = () => Math.floor((performance.now() * GAMES[game].tickRate) / 1000) % STAMP_PERIOD;
      send(game === "table" ? { kind: "event", tick: 0, json } : { kind: "input", tick: stamp(), json });
    },
    isOpen: () => socket.readyState === WebSocket.OPEN,
    leave: () => send({ kind: "leave" }),
  };
  socket.on("open", () => send({ kind: "hello", hello }));
  return new Promise((resolve, reject) => {
    socket.on("error", reject).on("message", (bytes) => {
      onPacket(bytes.length);
      const packet = bytes[0] >= 0x80 || bytes[0] & CONTROL_OR_PING ? reader.read(bytes) : undefined;
      if (packet?.pingRttMs !== undefined) send({ kind: "pong", eventsThrough: -1 });
      if (packet?.control?.refusal) reject(new Error(packet.control.refusal.message));
      if (packet?.control?.welcome) resolve(bot);
    });
  });
}
