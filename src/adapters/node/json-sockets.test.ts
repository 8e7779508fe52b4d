import { once } from "node:events";
import { expect, it, onTestFinished } from "vitest";
import { WebSocket } from "ws";
import { JsonPlayer } from "../../runtime/json/fixtures/json-player.ts";
import { eventually, join, startServer } from "./fixtures/loopback.ts";

async function play(url: string) {
  const socket = new WebSocket(`${url}/tickwork`, ["other", "tickwork.json"]);
  onTestFinished(() => socket.terminate());
  const player = new JsonPlayer();
  player.write = (text) => socket.send(text);
  socket.on("message", (data, isBinary) => player.read(isBinary ? "" : String(data)));
  await once(socket, "open");
  player.send({ type: "hello" });
  await eventually(() => expect(player.welcome).toBeDefined());
  return { player, socket };
}

it("serves the JSON protocol on a real socket, in text or binary frames, until the server stops", async () => {
  const { url, server } = await startServer();
  const [bob, { player, socket }] = [await join(url), await play(url)];
  expect(socket.protocol).toBe("tickwork.json");
  socket.send(Buffer.from(JSON.stringify({ type: "event", data: { echo: "é" } })));
  player.send({ type: "input", data: { dx: 1 } });
  await eventually(() => expect(player.heard).toContainEqual({ echo: "é", from: player.welcome.id }));
  await eventually(() => expect(bob.state.x[player.welcome.id]).toBeGreaterThan(0));
  await Promise.all([server.close(), once(socket, "close")]);
  expect(player.error).toMatchObject({ code: "shutting-down", retryAfterMs: 250 });
});

it.each([
  ["message-too-large", (socket: WebSocket) => socket.send("x".repeat(100_000))],
  ["rate-limit", (socket: WebSocket) => Array.from({ length: 30 }, () => socket.ping())],
])("says %s in JSON too, for what only the socket sees", async (code, misbehave) => {
  const { player, socket } = await play((await startServer()).url);
  misbehave(socket);
  await eventually(() => expect(player.error?.code).toBe(code));
});
