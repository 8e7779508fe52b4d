import { randomUUID } from "node:crypto";
import { copyFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { WebSocket } from "ws";
import { connect } from "../../dist/client/index.js";
import { encodeClientMessage } from "../../dist/core/protocol/client-message.js";
import { InputPacker } from "../../dist/core/protocol/input-numbers.js";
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

async function load({ game, isWorld, hidesBy, folder }) {
  const { loadGame } = await import("../../dist/tools/testing/index.js");
  if (hidesBy) {
    const entry = join(dirname(folder), "room.js");
    const source = JSON.stringify(gameFile("crowd.js"));
    writeFileSync(
      entry,
      `import { crowdRoom } from ${source}; export default crowdRoom("${game}", "${hidesBy}");`,
    );
    return loadGame(entry);
  }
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
  const server = await createServer({
    games: { game: await load(scenario) },
    data: scenario.folder,
    workers: scenario.workers,
  });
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
  const hello = { room, secret: randomUUID(), instance: "bot", attempt: 0, firstEvent: 0, eventsThrough: -1 };
  /** Absent between two links. */
  let packer;
  let socket;
  let hasFailed = false;
  const send = (message) => socket.send(encodeClientMessage(message));
  const bot = {
    send(fields) {
      if (!packer) return;
      const data = isWorld ? { Move: fields } : fields;
      const json = Buffer.from(JSON.stringify(data));
      // As the real client stamps an input.
      const stamp = () => Math.floor((performance.now() * GAMES[game].tickRate) / 1000) % STAMP_PERIOD;
      send(game === "table" ? { kind: "event", tick: 0, json } : packer.pack(stamp(), json, data));
    },
    isOpen: () => !hasFailed && (!packer || socket.readyState === WebSocket.OPEN),
    leave: () => packer && send({ kind: "leave" }),
  };
  return new Promise(function dial(resolve, reject) {
    const reader = new ServerPacketReader();
    socket = new WebSocket(`${url}/tickwork`);
    socket.on("open", () => send({ kind: "hello", hello: { ...hello, attempt: hello.attempt++ } }));
    socket.on("error", reject).on("message", (bytes) => {
      onPacket(bytes.length);
      const packet = bytes[0] >= 0x80 || bytes[0] & CONTROL_OR_PING ? reader.read(bytes) : undefined;
      if (packet?.pingRttMs !== undefined) send({ kind: "pong", eventsThrough: -1 });
      const { welcome, refusal } = packet?.control ?? {};
      if (welcome || refusal) packer = welcome && new InputPacker();
      if (welcome) resolve(bot);
      // Its room is moving to another worker.
      else if (refusal?.retryAfterMs !== undefined) setTimeout(dial, refusal.retryAfterMs, resolve, reject);
      else if (refusal) {
        hasFailed = true;
        reject(new Error(refusal.message));
      }
    });
  });
}
