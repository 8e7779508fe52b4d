import type { ConnectOptions } from "tickwork/client";
import { createClient } from "tickwork/client";
import { beforeEach, expect, it, onTestFinished, vi } from "vitest";
import { eventually, join, startServer } from "../adapters/node/fixtures/loopback.ts";

/** Makes this process a page in a tab with the given session storage, or with none that it may use. */
function openPage(kept: Map<string, string> | "denied" = new Map(), type = "navigate") {
  const storage =
    kept === "denied" ? undefined : { getItem: kept.get.bind(kept), setItem: kept.set.bind(kept) };
  vi.stubGlobal("sessionStorage", storage);
  vi.stubGlobal("document", {});
  vi.stubGlobal("window", { name: "" });
  vi.spyOn(performance, "timeOrigin", "get").mockReturnValue(Math.random());
  vi.spyOn(performance, "getEntriesByType").mockReturnValue([{ type }] as never);
}

// Registered first, so that it runs after the clients have left.
beforeEach(() => onTestFinished(() => void vi.unstubAllGlobals().restoreAllMocks()));

const QUICK = { find: { kind: "quick" } } as const;
const QUEUE = { find: { kind: "queue" } } as const;

function tap(url: string, options: ConnectOptions) {
  const client = createClient(url, { ...options, transport: "websocket" });
  onTestFinished(client.leave);
  return client;
}

it.each([undefined, "denied"] as const)(
  "queues a tab once, however often it asks (storage: %s)",
  async (kept) => {
    const { url, server } = await startServer({ queue: { size: 2 } });
    openPage(kept);
    const taps = [tap(url, QUEUE), tap(url, QUEUE)];
    await eventually(() =>
      expect(taps.map(({ status }) => status)).not.toEqual(["connecting", "connecting"]),
    );
    expect([taps.flatMap(({ error }) => error?.code ?? []), server.rooms()]).toEqual([["replaced"], []]);
    // A duplicated tab starts with a copy of the storage.
    openPage(kept);
    const other = await join(url, QUEUE);
    await eventually(() => expect(taps.find(({ status }) => status === "connected")?.room).toBe(other.room));
  },
);

it("gives a tab one seat by quick match, whatever it asks for, and a reload returns to it", async () => {
  const { url, server } = await startServer();
  const kept = new Map<string, string>();
  openPage(kept);
  const taps = [
    await join(url, { find: { kind: "quick", where: {} } }),
    await join(url, QUICK),
    await join(url, QUICK),
  ];
  await eventually(() =>
    expect(taps.map(({ error }) => error?.code)).toEqual(["replaced", "replaced", undefined]),
  );
  expect(server.rooms()).toMatchObject([{ peers: 1 }]);

  openPage(new Map(kept));
  expect((await join(url, QUICK)).id).not.toBe(taps[2].id);
  openPage(kept, "reload");
  const reloaded = tap(url, QUICK);
  expect(reloaded.room).toBe(taps[2].room);
  await eventually(() => expect(reloaded.id).toBe(taps[2].id));
});

it.each(["in Node", "in one tab, with their own secrets"])("lets two clients meet %s", async (where) => {
  const { url } = await startServer({ queue: { size: 2 } });
  if (where !== "in Node") openPage();
  const secretOf = (name: string) => (where === "in Node" ? undefined : name.repeat(16));
  const [ann, bob] = await Promise.all(
    ["a", "b"].map((name) => join(url, { ...QUEUE, secret: secretOf(name) })),
  );
  expect([ann.room, ann.id === bob.id]).toEqual([bob.room, false]);
});
