import { once } from "node:events";
import type { ServerOptions } from "tickwork/server";
import { expect, it, onTestFinished } from "vitest";
import { WebSocket } from "ws";
import { encodeClientMessage } from "../../core/protocol/client-message.ts";
import { ServerPacketReader } from "../../core/protocol/server-packet.ts";
import { newPair, opensslPath } from "./fixtures/certificates.ts";
import {
  eventually,
  hello,
  join,
  joinRaw,
  refusalOf,
  startServer,
  watchForHarm,
} from "./fixtures/loopback.ts";
import { temporaryFolder } from "./fixtures/redis.ts";
import type { GameServer } from "./game-server.ts";
import { hostsOfMachine } from "./relay-sockets.ts";
import { untilOn } from "./web-transport/fixtures/relayed.ts";

/** Two processes behind a proxy. The room "main" is in `owner`. */
async function startPair(options: Partial<ServerOptions> = {}, ownerOptions: Partial<ServerOptions> = {}) {
  const shared = { data: temporaryFolder(), trustProxy: true, ...options };
  const owner = await startServer({ ...shared, ...ownerOptions });
  await owner.server.room("recorder", "main").create();
  const front = await startServer(shared);
  const { relays } = (front.server as GameServer).runtime.acceptor;
  return { owner, front, relays };
}

it("gives the room's node a relayed player's address, headers and token, and counts its limits there", async () => {
  const asked: unknown[] = [];
  const authenticate = ({ address, headers, token }) => {
    asked.push([address, headers.cookie, token]);
    return { id: token };
  };
  const { owner, front, relays } = await startPair(
    { hooks: { authenticate: ({ token = "" }) => ({ id: token }) }, limits: { messageBytes: 1024 } },
    { hooks: { authenticate }, limits: { messageBytes: 1024, connectionsPerAddress: 2 } },
  );
  const cookie = "c".repeat(10_000);
  const from = (address: string) => ({ "X-Forwarded-For": `10.9.9.9, ${address}`, cookie });
  expect((await joinRaw(front.url, { token: "ann" }, from("203.0.113.7"))).id).toBe("ann");
  expect(asked).toEqual([["203.0.113.7", cookie, "ann"]]);
  await joinRaw(owner.url, { token: "bob" }, from("203.0.113.7"));
  expect(await refusalOf(front.url, { token: "cy" }, from("203.0.113.7"))).toBe("too-many-connections");
  const { socket, packets } = await joinRaw(front.url, { token: "di" }, from("203.0.113.8"));
  expect(JSON.stringify(packets[0].control)).not.toContain("127.0.0.1");
  socket.close();
  await eventually(() => expect(relays.size).toBe(1));
});

it("relays a player on WebTransport, with every tick and event", async () => {
  const { front, relays } = await startPair({ webTransport: true }, { webTransport: false });
  for (const transport of [undefined, "webtransport"] as const) {
    const client = await join(front.url, { transport });
    await untilOn(client, "webtransport");
    await watchForHarm(client)();
  }
  expect(relays.size).toBe(2);
});

it("closes a link that claims to be a node's and has no proof, before any hook hears of it", async () => {
  let asked = 0;
  const { url } = await startServer({ hooks: { authenticate: () => ({ id: `${++asked}` }) } });
  const arrival = Buffer.from(JSON.stringify({ address: "203.0.113.7", path: "", headers: {} }));
  // It guesses, or gives the node's own proof back.
  for (const forge of [
    () => Buffer.alloc(32),
    (answer: Buffer) => answer.subarray(0, 32),
    () => Buffer.of(),
  ]) {
    const socket = new WebSocket(`${url}/tickwork?relay`);
    await once(socket, "open");
    socket.send(Buffer.alloc(16));
    const [answer] = await once(socket, "message");
    socket.on("message", () => expect.unreachable());
    socket.send(Buffer.concat([forge(answer), Buffer.of(arrival.length)]));
    socket.send(arrival);
    socket.send(Buffer.concat([Buffer.of(0), encodeClientMessage(hello())]));
    await once(socket, "close");
  }
  expect(asked).toBe(0);
});

it("tells nothing of a player to another server at the node's address, and logs what to do", async () => {
  let asked = 0;
  const stranger = await startServer({ hooks: { authenticate: () => ({ id: `${++asked}` }) } });
  const { front } = await startPair({}, { privateUrl: stranger.url });
  expect(await refusalOf(front.url)).toBe("unavailable");
  expect(front.log.join()).toMatch(/something else answers there.*--private-url/);
  expect(asked).toBe(0);
});

it.runIf(opensslPath)("relays over TLS between nodes whose certificates nobody trusts", async () => {
  const { front } = await startPair({ tls: newPair() }, { tls: newPair() });
  const socket = new WebSocket(`${front.url}/tickwork`, { rejectUnauthorized: false });
  onTestFinished(() => socket.terminate());
  await once(socket, "open");
  socket.send(encodeClientMessage(hello()));
  const [packet] = await once(socket, "message");
  expect(new ServerPacketReader().read(packet)?.control).toHaveProperty("welcome");
});

it("finds a machine's addresses, without those that every machine has", () => {
  const at = (address: string, internal = false) =>
    ({ address, internal, family: address.includes(":") ? "IPv6" : "IPv4" }) as const;
  const lo = [at("127.0.0.1", true)];
  const interfaces = {
    lo,
    docker0: [at("172.17.0.1")],
    eth0: [at("fe80::1"), at("fd00::5"), at("10.0.0.5")],
  };
  expect(hostsOfMachine({ family: "IPv4" }, interfaces)).toEqual(["10.0.0.5"]);
  expect(hostsOfMachine({ family: "IPv6" }, interfaces)).toEqual(["10.0.0.5", "[fd00::5]"]);
  expect(hostsOfMachine({ family: "IPv4" }, { lo })).toEqual(["127.0.0.1"]);
});
