import { expect, it, vi } from "vitest";
import { eventually, join, startServer } from "../../adapters/node/fixtures/loopback.ts";
import { createClient, listRooms } from "../index.ts";

/** A server that takes only the token given, as the account "ann". */
const accepting = (valid: string, port = 0) =>
  startServer(
    { hooks: { authenticate: ({ token }) => (token === valid ? { id: "ann" } : undefined) } },
    port,
  );

it("awaits a fresh token for each connection, and tries again if that fails during a reconnect", async () => {
  const { server, url } = await accepting("first");
  const token = vi
    .fn(async () => "second")
    .mockResolvedValueOnce("first")
    .mockRejectedValueOnce(new Error("offline"));
  const client = await join(url, { token });
  const statuses: string[] = [];
  client.on("status", (status) => statuses.push(status));
  await server.close();
  await accepting("second", Number(new URL(url).port));
  await eventually(() => expect(statuses).toEqual(["reconnecting", "connected"]));
  expect(client.id).toBe("ann");
  expect(await listRooms(url, { token })).toEqual([]);
});

it("rejects `connect` with what the token's function threw", async () => {
  const { url } = await accepting("any");
  const cause = new Error("signed out");
  const throwing = () => {
    throw cause;
  };
  for (const token of [throwing, () => Promise.reject(cause)])
    await expect(join(url, { token })).rejects.toMatchObject({ code: "token-failed", cause });
});

it("does not dial for a client that left while its token was on the way", async () => {
  const { server, url } = await accepting("late");
  const token = () => Promise.resolve("late");
  createClient(url, { room: "left", token }).leave();
  await join(url, { token });
  expect(server.rooms().map(({ key }) => key)).toEqual(["main"]);
});

it("resolves `leave` though the token for its last events never comes", async () => {
  const { server, url } = await accepting("first");
  const token = vi.fn(() => new Promise<string>(() => {})).mockResolvedValueOnce("first");
  const client = await join(url, { token });
  await server.close();
  await eventually(() => expect(token).toHaveBeenCalledTimes(2));
  client.sendEvent("last");
  const left = vi.fn();
  vi.useFakeTimers();
  try {
    client.leave().then(left);
    await vi.advanceTimersByTimeAsync(9000);
    expect(left).not.toHaveBeenCalled();
    await vi.advanceTimersByTimeAsync(1000);
    expect(left).toHaveBeenCalled();
  } finally {
    vi.useRealTimers();
  }
});
