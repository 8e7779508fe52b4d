import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { copyFileSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { WebSocket } from "ws";
import { connect } from "../../dist/client/index.js";
import { encodeClientMessage } from "../../dist/core/protocol/client-message.js";
import { ServerPacketReader } from "../../dist/core/protocol/server-packet.js";
import { Host } from "../../dist/host/host.js";
import { JournalWriter } from "../../dist/host/journal-writer.js";
import { generate } from "../../dist/tools/codegen/generate.js";
import { createServer } from "../../dist/tools/server/index.js";
import { loadGame } from "../../dist/tools/testing/index.js";
import { withSchemaFile } from "../ecs/generated.js";

const SCHEMA = {
  components: { Body: { x: "float32", y: "float32", vx: "float32", vy: "float32", hp: "uint8" } },
  inputs: { Move: { x: "float32", y: "float32" } },
  heldInputs: ["Move"],
  filters: { Bodies: { include: ["Body"] } },
};
const CONTROL_OR_PING = 0x60;
const here = (file) => join(import.meta.dirname, file);

function loadWorld(count) {
  return withSchemaFile(SCHEMA, (schema) => {
    const beside = (file) => join(dirname(schema), file);
    generate(schema);
    for (const file of ["world.js", "workload.js"]) copyFileSync(here(file), beside(file));
    writeFileSync(beside("count.js"), `export default ${count};`);
    return loadGame(beside("world.js"));
  });
}

/** A server with its default settings, and its journal on a real disk. */
export async function serve({ kind, count, hasJournal = true }, onTick) {
  const { publish } = Host.prototype;
  Host.prototype.publish = function (nowMs) {
    publish.call(this, nowMs);
    onTick();
  };
  // The journal has no switch, so to see its cost it is given nothing to write.
  if (!hasJournal) JournalWriter.prototype.addFrame = JournalWriter.prototype.addCheckpoint = () => {};
  const data = mkdtempSync(join(tmpdir(), "tickwork-bench-"));
  process.on("exit", () => rmSync(data, { recursive: true }));
  const game = await (kind === "world" ? loadWorld(count) : loadGame(here("room.js")));
  const server = await createServer({ games: { game }, options: () => ({ count }), data });
  return server.listen({ port: 0 });
}

/** A real client, to check what arrives. */
export async function joinAndDecode(url, room, { kind, count }) {
  const client = await connect(url, { room, transport: "websocket" });
  const xs = () =>
    kind === "world" ? [...client.state.Body.unsafe.x] : client.state.entities.map(({ x }) => x);
  const first = xs();
  return {
    send: (stick) => (kind === "world" ? client.addRPC("Move", stick) : client.send(stick)),
    bytesIn: () => client.stats.bytesIn,
    check: () =>
      assert(client.status === "connected" && xs().filter((x, at) => x !== first[at]).length > 0.9 * count),
    leave: client.leave,
  };
}

/** A client that decodes no state, so that the bots' core is not the first to fill. */
export function joinBlind(url, room, { kind }) {
  const socket = new WebSocket(`${url}/tickwork`);
  const reader = new ServerPacketReader();
  const send = (message) => socket.send(encodeClientMessage(message));
  const hello = { room, secret: randomUUID(), instance: "bot", attempt: 0, firstEvent: 0, eventsThrough: -1 };
  const bot = {
    send: (stick) =>
      send({
        kind: "input",
        tick: 0,
        json: Buffer.from(JSON.stringify(kind === "world" ? { Move: stick } : stick)),
      }),
    check: () => assert.equal(socket.readyState, WebSocket.OPEN),
    leave: () => send({ kind: "leave" }),
  };
  socket.on("open", () => send({ kind: "hello", hello }));
  return new Promise((resolve, reject) => {
    socket.on("error", reject).on("message", (bytes) => {
      const packet = bytes[0] >= 0x80 || bytes[0] & CONTROL_OR_PING ? reader.read(bytes) : undefined;
      if (packet?.pingRttMs !== undefined) send({ kind: "pong", eventsThrough: -1 });
      if (packet?.control?.refusal) reject(new Error(packet.control.refusal.message));
      if (packet?.control?.welcome) resolve(bot);
    });
  });
}
