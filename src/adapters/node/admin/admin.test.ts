import { once } from "node:events";
import { createServer as createHttpServer } from "node:http";
import type { AddressInfo } from "node:net";
import { openReplay } from "tickwork/client";
import { afterEach, describe, expect, it, onTestFinished, vi } from "vitest";
import { readRecording } from "../../../core/journal/recording.ts";
import { skirmishGame } from "../../../host/fixtures/matches.ts";
import { hosted } from "../../../runtime/fixtures/hosted.ts";
import type { Measurements } from "../../../runtime/runner/measurements.ts";
import { eventually, join, startServer } from "../fixtures/loopback.ts";
import type { GameServer } from "../game-server.ts";

const adminToken = "a-token-for-this-test:alone";
const PATHS = [
  "admin/recording",
  "devtools/",
  "devtools/page.js",
  "devtools/api/overview",
  "devtools/api/measurements",
];
const get = (url: string, path: string, Authorization = `Bearer ${adminToken}`) =>
  fetch(`${url}/tickwork/${path}`, { headers: { Authorization } });
const statusesOf = (url: string, authorization?: string) =>
  Promise.all(PATHS.map(async (path) => (await get(url, path, authorization)).status));
const all = (status: number) => PATHS.map(() => status);

afterEach(() => void vi.unstubAllEnvs());

describe("the operator's routes", () => {
  it("do not exist without a token", async () => {
    vi.stubEnv("TICKWORK_ADMIN_TOKEN", "");
    const { url } = await startServer();
    await join(url);
    expect(await statusesOf(url, "Bearer ")).toEqual(all(404));
  });

  it("open to the token alone, as a bearer or a password", async () => {
    vi.stubEnv("TICKWORK_ADMIN_TOKEN", `${adminToken}\n`);
    const { url } = await startServer();
    await join(url);
    for (const wrong of ["", adminToken, `Bearer ${adminToken}x`, `Basic ${btoa(`${adminToken}:`)}`])
      expect(await statusesOf(url, wrong)).toEqual(all(401));
    expect(await statusesOf(url)).toEqual(all(200));
    expect(await statusesOf(url, `Basic ${btoa(`anyone:${adminToken}`)}`)).toEqual(all(200));
  });

  it("can neither read state nor control a room in production", async () => {
    const { url } = await startServer({ adminToken });
    await join(url);
    for (const task of ["state", "pause", "step", "network", "rerun", "adopt"]) {
      const request = { method: "POST", body: "{}", headers: { Authorization: `Bearer ${adminToken}` } };
      expect((await fetch(`${url}/tickwork/devtools/api/${task}`, request)).status).toBe(404);
    }
  });

  it("refuse a token that could be guessed", () =>
    expect(startServer({ adminToken: "hunter2" })).rejects.toThrow(/adminToken needs at least 16/));

  it("work under a folder of another HTTP server", async () => {
    const { server } = await startServer({ adminToken });
    const http = createHttpServer(
      (request, response) => server.handleRequest(request, response) || response.writeHead(418).end(),
    );
    await once(http.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void http.close().closeAllConnections());
    const url = `http://127.0.0.1:${(http.address() as AddressInfo).port}/games`;
    expect((await get(url, "devtools")).url).toBe(`${url}/tickwork/devtools/`);
    expect((await get(url, "devtools/api/overview", "")).status).toBe(401);
    expect((await get(url, "devtoolsy")).status).toBe(418);
  });
});

describe("a recording", () => {
  it("reaches to the moment of asking, and is kept by id once its room has ended", async () => {
    const key = 'the "final"/é';
    const { server, url } = await startServer({ adminToken });
    const client = await join(url, { room: key });
    await eventually(() => expect(client.tick).toBeGreaterThan(5));
    const seen = { ...client.confirmed };
    const replay = await openReplay(await server.room("recorder", key).recording(), { trust: true });
    replay.seek(seen.tick);
    expect({ ...replay.confirmed }).toEqual(seen);

    const [{ id }] = (server as GameServer).runtime.rooms();
    await server.room("recorder", key).end();
    const named = await get(url, `admin/recording?key=${encodeURIComponent(key)}`);
    expect(named.headers.get("Content-Disposition")).toBe(
      'attachment; filename="recorder-the_final_.replay"',
    );
    const ended = readRecording(new Uint8Array(await named.arrayBuffer()));
    await join(url, { room: key });
    expect(readRecording(await server.recording(id))).toMatchObject({ roomId: id, lastTick: ended.lastTick });
    expect((await get(url, `admin/recording?id=${id}`)).status).toBe(200);
  });

  it("is refused by name for a room or game that there is not", async () => {
    const { server, url } = await startServer({ adminToken });
    await expect(server.recording("nothing")).rejects.toMatchObject({ code: "no-such-room" });
    const statuses = ["key=none", "game=none", "key="].map(
      async (query) => (await get(url, `admin/recording?${query}`)).status,
    );
    expect(await Promise.all(statuses)).toEqual([404, 404, 400]);
  });

  it("plays without consent on the server's own code, if clients run that", async () => {
    const [open, hidden] = [await startServer({ games: { skirmish: skirmishGame } }), await startServer()];
    await Promise.all([join(open.url), join(hidden.url)]);
    const replay = await openReplay(await open.server.room("skirmish", "main").recording(), {
      server: open.url,
    });
    expect(replay.state).toHaveProperty("Position");
    const secret = await hidden.server.room("recorder", "main").recording();
    await expect(openReplay(secret, { server: hidden.url })).rejects.toThrow(/gives out only code/);
  });
});

it("measures a room only while somebody asks", async () => {
  const { server, url } = await startServer({ adminToken, games: { skirmish: skirmishGame } });
  const client = await join(url);
  const { host } = hosted((server as GameServer).runtime);
  await get(url, "devtools/api/overview");
  expect(host.monitor).toBeUndefined();
  await eventually(async () => {
    const { samples, peers }: Measurements = await (await get(url, "devtools/api/measurements")).json();
    const last = samples.at(-1)!;
    expect(last.systemMs.map(([name]) => name)).toEqual(["SeatSystem", "ControlSystem", "FlightSystem"]);
    expect(last.systemMs.reduce((sum, [, ms]) => sum + ms, 0)).toBeLessThan(last.simulateMs);
    expect(Math.min(last.bytesOutPerSecond, last.bytesInPerSecond, last.rttMs!.median)).toBeGreaterThan(0);
    expect(peers).toMatchObject([{ id: client.id, slot: 0, status: "playing" }]);
  });
  await eventually(() => expect(host.monitor).toBeUndefined());
});
