import { once } from "node:events";
import { connect, createServer, type Socket } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import * as ws from "ws";
import { resolveLimits } from "../../core/protocol/limits.ts";
import type { Link } from "../../core/protocol/link.ts";
import { refusalIn } from "../../core/protocol/server-packet.ts";
import { eventually } from "./fixtures/loopback.ts";
import { realClock } from "./real-clock.ts";
import { WebSocketTransport } from "./web-socket-transport.ts";

const { Receiver, Sender } = ws as any;

/** A socket as a worker gets it, and its client. */
async function adopted() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const client = connect((server.address() as { port: number }).port, "127.0.0.1").on("error", () => {});
  const [socket] = (await once(server, "connection")) as [Socket];
  onTestFinished(() => void [client.destroy(), server.close()]);
  const end = { link: undefined as unknown as Link, got: [] as Uint8Array[], isClosed: false };
  new WebSocketTransport(realClock, resolveLimits()).adopt(socket, (link) => {
    end.link = link;
    return { receive: (packet) => end.got.push(packet), closed: () => (end.isClosed = true) };
  });
  const heard: Buffer[] = [];
  const receiver = new Receiver().on("message", (bytes: Buffer) => heard.push(bytes));
  return { end, client, heard, sender: new Sender(client), listen: () => client.pipe(receiver) };
}

test("packets stay whole and in order as a client stops reading, and starts again", async () => {
  const { end, heard, listen } = await adopted();
  const sent: Buffer[] = [];
  const send = (length: number) => end.link.send(sent[sent.push(Buffer.alloc(length, sent.length)) - 1]);
  while (end.link.bufferedBytes === 0) send(60_001);
  for (const length of [1, 126, 70_000]) send(length);
  listen();
  await eventually(() => expect(end.link.bufferedBytes).toBe(0));
  for (const length of [125, 65_535, 65_536, 2]) send(length);
  await eventually(() => expect(heard.length).toBe(sent.length));
  expect(heard.findIndex((bytes, at) => !bytes.equals(sent[at]))).toBe(-1);
});

test("messages of each size arrive in order, and the end of the socket is heard of", async () => {
  const { end, client, sender } = await adopted();
  const sent = [3, 125, 126, 5, 9000, 0, 70].map((length) => Buffer.alloc(length, length));
  for (const bytes of sent) sender.send(bytes, { binary: true, mask: true, fin: true });
  await eventually(() => expect(end.got.map((bytes) => Buffer.from(bytes))).toEqual(sent));
  client.destroy();
  await eventually(() => expect(end.isClosed).toBe(true));
  end.link.send(Uint8Array.of(1));
});

test("an invalid frame is refused with its reason, and nothing after it is taken", async () => {
  const { end, client, heard, listen } = await adopted();
  listen();
  client.write(Uint8Array.of(0x89, 0xfe, 0, 126, ...Buffer.alloc(130), 0x82, 0x81, 0, 0, 0, 0, 7));
  await eventually(() => expect(refusalIn(heard[0])?.code).toBe("malformed"));
  expect(end.got).toEqual([]);
});

test("a ping is answered, and a close from either end is completed", async () => {
  const [ours, theirs] = [await adopted(), await adopted()];
  const frames: string[] = [];
  for (const { listen } of [ours, theirs])
    listen()
      .on("pong", () => frames.push("pong"))
      .on("conclude", (code: number) => frames.push(`close ${code}`));
  theirs.sender.ping("", true);
  theirs.sender.close(1001, "", true);
  await eventually(() => expect(frames).toEqual(["pong", "close 1001"]));
  ours.end.link.send(Uint8Array.of(1));
  ours.end.link.close();
  ours.end.link.send(Uint8Array.of(2));
  await eventually(() => expect(frames.at(-1)).toBe("close 1000"));
  ours.sender.close(1000, "", true);
  await eventually(() => expect([ours.end.isClosed, theirs.end.isClosed]).toEqual([true, true]));
  expect(ours.heard).toEqual([Buffer.of(1)]);
});
