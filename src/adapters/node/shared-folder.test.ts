import { expect, it, vi } from "vitest";
import { eventually, hello, join, openSocket, startServer } from "./fixtures/loopback.ts";
import { temporaryFolder } from "./fixtures/redis.ts";
import type { GameServer } from "./game-server.ts";

it("sends a player to a process that has no public address, or relays one who came through a proxy", async () => {
  const data = temporaryFolder();
  const [owner, other] = [await startServer({ data }), await startServer({ data })];
  await join(owner.url);
  const answerTo = async (headers: Record<string, string>) => {
    const socket = await openSocket(other.url, headers);
    socket.send(hello());
    await eventually(() => expect(socket.packets).not.toEqual([]));
    return JSON.stringify(socket.packets);
  };
  expect(await answerTo({})).toContain(owner.url);
  expect(await answerTo({ "X-Forwarded-For": "203.0.113.7" })).toContain("welcome");
});

it("sweeps with the config's budgets", async () => {
  const { server } = await startServer({ limits: { replayBytes: 123, unusedRoomBytes: 45 } });
  const sweep = vi.spyOn((server as GameServer).runtime.services.node.store, "sweep");
  await eventually(() =>
    expect(sweep.mock.lastCall?.[3]).toMatchObject({ endedBytes: 123, unusedBytes: 45 }),
  );
});
