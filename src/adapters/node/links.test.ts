import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import { expect, it, onTestFinished } from "vitest";
import { eventsOf, range, storyOf } from "../../host/fixtures/matches.ts";
import {
  eventually,
  hello,
  join,
  joinRaw,
  openSocket,
  payload,
  refusalOf,
  startServer,
} from "./fixtures/loopback.ts";
import { freePort } from "./fixtures/redis.ts";

/** A TCP relay to a server. `carry` decides when, if ever, each link's bytes start to flow. */
async function relayTo(url: string, carry: (link: { near: Socket; far: Socket }, index: number) => void) {
  const links: { near: Socket; far: Socket }[] = [];
  const relay = createServer((near) => {
    const link = { near, far: connect(Number(new URL(url).port), "127.0.0.1") };
    for (const socket of Object.values(link)) socket.setNoDelay().on("error", () => {});
    carry(link, links.push(link) - 1);
  });
  await once(relay.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    for (const socket of links.flatMap(Object.values)) socket.destroy();
    relay.close();
  });
  return { url: `http://127.0.0.1:${(relay.address() as AddressInfo).port}`, links };
}

const flow = ({ near, far }: { near: Socket; far: Socket }) => near.pipe(far).pipe(near);

it("keeps one socket and one join when a handshake outlasts the client's patience", async () => {
  const { server, url } = await startServer({ limits: { handshakeMs: 30_000 } });
  const relay = await relayTo(url, (link, index) => {
    if (index > 0) return void flow(link);
    // The upgrade gets through, and the hello after it is held up.
    link.far.pipe(link.near);
    link.near.once("data", (upgrade) => link.near.pause() && link.far.write(upgrade));
  });
  const ann = await join(relay.url);
  const [slow] = relay.links;
  slow.near.pipe(slow.far);
  await eventually(() => expect(slow.far.readableEnded || slow.far.destroyed).toBe(true));
  ann.sendEvent({ echo: 1 });
  await eventually(() => expect(storyOf(ann.state, ann.id)).toEqual(["join", { echo: 1 }]));
  expect(ann.status).toBe("connected");
  expect(relay.links).toHaveLength(2);
  expect(server.rooms()).toMatchObject([{ peers: 1 }]);
});

it("takes a player back while its old socket still looks open, with no event lost or doubled", async () => {
  const { server, url } = await startServer();
  const relay = await relayTo(url, flow);
  const ann = await join(relay.url);
  const events = eventsOf(ann);
  for (const echo of range(10)) ann.sendEvent({ echo });
  await eventually(() => expect(events.length).toBeGreaterThan(1));

  // The server gets these, but its answers go nowhere, and it never hears that the client's end has closed.
  const [{ near, far }] = relay.links;
  far.unpipe(near).resume();
  for (const echo of range(10)) ann.sendEvent({ echo: 10 + echo });
  await once(near, "data");
  near.unpipe(far).destroy();
  for (const echo of range(10)) ann.sendEvent({ echo: 20 + echo });

  await eventually(() => expect(events.flatMap(({ echo }) => echo ?? [])).toEqual(range(30)));
  expect(storyOf(ann.state, ann.id)).toEqual(["join", ...range(30).map((echo) => ({ echo }))]);
  await eventually(() => expect(far.readableEnded).toBe(true));
  expect(server.rooms()).toMatchObject([{ peers: 1 }]);
});

it("tells the older of two clients with one secret that it was replaced", async () => {
  const { url } = await startServer();
  const secret = "a secret of some length";
  const [older, newer] = [await join(url, { secret }), await join(url, { secret })];
  await eventually(() => expect(older.error?.code).toBe("replaced"));
  expect(newer.id).toBe(older.id);
  expect(storyOf(newer.state, newer.id)).toEqual(["join"]);
});

it("lets a client that has left neither join again nor replace its player's next page", async () => {
  const { url } = await startServer();
  const secret = "a secret of some length";
  const ann = await join(url, { secret });
  for (const fields of [{ secret }, {}])
    expect(await refusalOf(url, { ...fields, parting: true })).toBe("replaced");
  ann.sendEvent({ echo: 1 });
  await eventually(() => expect(ann.state.log.map(({ kind }) => kind)).toEqual(["join", "event"]));
});

it("ends a goodbye with the receipt for its last events", async () => {
  const raw = await joinRaw((await startServer()).url);
  raw.send(payload("event", "{}"));
  raw.send({ kind: "leave" });
  raw.socket.send = () => {};
  await raw.refusal();
  expect(raw.packets.at(-1)).toMatchObject({ receipt: { settled: 1, durable: 1 } });
});

it("reports a drop after the grace time, a goodbye at once, and then pauses the room", async () => {
  const { server, url } = await startServer({ graceMs: 200 });
  const [bob, ann, raw] = [await join(url), await join(url), await joinRaw(url)];
  raw.socket.terminate();
  ann.leave();
  await eventually(() => expect(storyOf(bob.state, raw.id)).toEqual(["join", "timeout"]));
  await eventually(() => expect(storyOf(bob.state, ann.id)).toEqual(["join", "left"]));
  bob.leave();
  await eventually(() => expect(server.rooms().filter(({ status }) => status !== "paused")).toEqual([]));
});

it("holds no place for a socket that closes right behind its hello", async () => {
  const { server, url } = await startServer({ graceMs: 0 });
  const bob = await join(url);
  for (const _ of range(10)) {
    const raw = await openSocket(url);
    raw.send(hello());
    raw.socket.terminate();
  }
  const tick = bob.tick;
  await eventually(() => expect(bob.tick).toBeGreaterThan(tick + 10));
  await eventually(() =>
    expect([Object.keys(bob.state.x), server.rooms()]).toMatchObject([[bob.id], [{ peers: 1 }]]),
  );
});

it("brings clients back by themselves when the server restarts", async () => {
  const port = await freePort();
  const first = await startServer({}, port);
  const ann = await join(first.url);
  const { id } = ann;
  await first.server.close();
  await eventually(() => expect(ann.status).toBe("reconnecting"));
  ann.sendEvent({ echo: "meanwhile" });
  await startServer({}, port);
  await eventually(() => expect(storyOf(ann.state, id)).toEqual(["join", { echo: "meanwhile" }]));
});
