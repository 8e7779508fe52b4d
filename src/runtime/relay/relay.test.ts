import { expect, it } from "vitest";
import { encodeClientMessage } from "../../core/protocol/client-message.ts";
import { ServerPacketReader } from "../../core/protocol/server-packet.ts";
import { recorderGame } from "../../host/fixtures/matches.ts";
import { virtualSite } from "../fixtures/virtual-site.ts";

/** "a" has the room, and `link` is a bare player of it at "b". */
async function relayBare() {
  const site = virtualSite({ games: { recorder: recorderGame } });
  const a = await site.start("a", { privateUrl: "http://a.internal" });
  await site.join("ann");
  const b = await site.start("b", { privateUrl: "http://b.internal" });
  const reader = new ServerPacketReader();
  const link = {
    bufferedBytes: 0,
    controls: [] as any[],
    isClosed: false,
    updates: [] as string[],
    send(packet: Uint8Array) {
      const { control, update } = reader.read(packet)!;
      if (control) link.controls.push(control);
      if (update) link.updates.push(update.kind);
    },
    close: () => Object.assign(link, { isClosed: true }),
  };
  const hello = { room: "main", token: "bob", secret: "s".repeat(20), instance: "1", attempt: 0 };
  const message = { kind: "hello", hello: { ...hello, firstEvent: 0, eventsThrough: -1 } } as const;
  b.process.accept(link, "203.0.113.7").receive(encodeClientMessage(message), 0);
  await site.run(200);
  expect(link.controls[0]).toHaveProperty("welcome");
  expect(b.runtime.acceptor.relays.size).toBe(1);
  return { site, a, b, link };
}

it("holds updates back from a relayed player who is behind, until it has caught up", async () => {
  const { site, link } = await relayBare();
  link.bufferedBytes = 2 * 1024 * 1024;
  await site.run(100);
  link.updates.length = 0;
  await site.run(200);
  expect(link.updates).toEqual([]);
  link.bufferedBytes = 0;
  await site.run(200);
  expect(link.updates.slice(0, 2)).toEqual(["snapshot", "step"]);
});

it("asks its relayed players to come again at once when it stops", async () => {
  const { b, link } = await relayBare();
  await b.stop();
  expect(link.controls.at(-1).refusal).toMatchObject({ code: "shutting-down", retryAfterMs: 0 });
});

it("closes a relayed player's link when the room's node dies", async () => {
  const { site, a, link } = await relayBare();
  await a.kill();
  await site.run(20);
  expect(link.isClosed).toBe(true);
});

it("tells a client of a node that came up after it had joined", async () => {
  const site = virtualSite({ games: { recorder: recorderGame } });
  const a = await site.start("a");
  const client = await site.join("ann");
  await site.start("b");
  await site.run(2000);
  const dialled: unknown[] = [];
  const dial = client.route.dial.bind(client.route);
  client.route.dial = (...given) => {
    dialled.push(given[2]);
    return dial(...given);
  };
  await a.kill();
  await site.run(6000);
  expect(dialled).toContain("https://b.example");
  expect(client.status).toBe("connected");
});
