import { once } from "node:events";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, it, onTestFinished } from "vitest";
import { WebSocket } from "ws";
import { eventually, join as joinRoom } from "../src/adapters/node/fixtures/loopback.ts";
import { makeProject, PAGE, room } from "./project.ts";
import { repository, startCli } from "./serve.ts";

/** Another Node, or Bun, to run the server on. */
const ENGINE = process.env.TICKWORK_ENGINE ?? process.execPath;
const LATE = `
  const { length } = String(input.data);
  if (length === 6) for (let n = 0; ; n++) console.log("looping", n);
  if (length === 7) debugger;
  console.log("still here");`;
// The doctor sends neither.
const [LOOP, BREAK, LOG] = [906_094, "0906094", "00906094"];

async function start(command: string, flags: string[] = []) {
  const { cwd } = makeProject({ ...PAGE, "room.ts": room({ late: LATE }) });
  const cli = join(repository, "dist/cli/main.js");
  const server = await startCli([command], { cwd, command: [ENGINE, ...flags, cli] });
  onTestFinished(async () => void (await server.stop()));
  const client = await joinRoom<any>(server.url);
  const rejected: unknown[] = [];
  client.on("rejected", (rejection) => rejected.push(rejection));
  // By then the watchdog has its thread.
  await eventually(() => expect(client.tick).toBeGreaterThan(90));
  return { server, client, rejected };
}

it("stops an endless loop that logs, shows the error, and leaves the output alive", async () => {
  const { server, client, rejected } = await start("dev");
  client.sendEvent(LOOP);
  await eventually(() => expect(rejected).toHaveLength(1));
  client.sendEvent(LOG);
  await eventually(() => expect(server.output()).toMatch(/looping 0\n[\s\S]*endless loop[\s\S]*still here/));
  // Bun's console writes by itself, and cannot be cut off.
  if (!ENGINE.endsWith("bun")) expect(server.output().split("\n").length).toBeLessThan(300);
  await server.stop();
  expect(server.output()).not.toMatch(/debugger|Warning/);
});

it("under a debugger, waits at a breakpoint and still stops an endless loop", async () => {
  const { server, client, rejected } = await start("dev", ["--inspect=127.0.0.1:0"]);
  const socket = new WebSocket(/Debugger listening on (\S+)/.exec(server.output())![1]);
  onTestFinished(() => socket.terminate());
  const heard: string[] = [];
  socket.on("message", (json) => heard.push(JSON.parse(String(json)).method ?? "answer"));
  await once(socket, "open");
  socket.send(JSON.stringify({ id: 1, method: "Debugger.enable" }));
  await eventually(() => expect(heard).toContain("answer"));
  client.sendEvent(BREAK);
  await eventually(() => expect(heard).toContain("Debugger.paused"));
  await sleep(1500);
  socket.send(JSON.stringify({ id: 2, method: "Debugger.resume" }));
  await eventually(() => expect(server.output()).toContain("still here"));
  expect(heard.filter((method) => method === "Debugger.paused")).toHaveLength(1);
  expect(rejected).toEqual([]);
  // A room that was stopped runs its log again, and the breakpoint with it.
  socket.send(JSON.stringify({ id: 3, method: "Debugger.setSkipAllPauses", params: { skip: true } }));
  await eventually(() => expect(heard.filter((method) => method === "answer")).toHaveLength(3));
  client.sendEvent(LOOP);
  await eventually(() => expect(rejected).toHaveLength(1));
  socket.terminate();
});
