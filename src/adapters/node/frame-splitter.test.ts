import fc from "fast-check";
import { expect, test } from "vitest";
import * as ws from "ws";
import { FrameSplitter } from "./frame-splitter.ts";

const { Receiver, Sender } = ws as any;

const frameOf = (opcode: number, data: Uint8Array, fin = true, mask = true) =>
  Buffer.concat(Sender.frame(Buffer.from(data), { fin, opcode, mask, readOnly: true, rsv1: false }));

/** What `ws` makes of some chunks, up to the end of the link, with a splitter in front or alone. */
function hear(chunks: Buffer[], isSplit: boolean) {
  const heard: string[] = [];
  const receiver = new Receiver({ isServer: true, maxPayload: 280 });
  const note = (kind: string) => (data: unknown) =>
    heard.push(`${kind} ${data instanceof Uint8Array ? data.join() : data}`);
  for (const kind of ["message", "ping", "pong", "conclude"]) receiver.on(kind, note(kind));
  receiver.on("error", () => {});
  const other = (bytes: Buffer) => {
    if (!receiver.errored && !receiver.writableEnded) receiver.write(bytes);
  };
  const splitter = new FrameSplitter({ message: note("message"), other }, 280);
  const shared = Buffer.alloc(80_000, 0x82);
  for (const chunk of chunks) {
    if (isSplit) splitter.read(shared, chunk.copy(shared));
    else other(Buffer.from(chunk));
  }
  return [...heard, receiver.errored?.code];
}

test("a splitter changes nothing of what is heard, however frames are mixed and cut", () => {
  const bytes = (most: number) => fc.uint8Array({ maxLength: most, size: "max" });
  const frame = fc.oneof(
    { weight: 12, arbitrary: bytes(20).map((data) => frameOf(2, data)) },
    { weight: 4, arbitrary: fc.integer({ min: 120, max: 300 }).map((n) => frameOf(2, Buffer.alloc(n, n))) },
    { weight: 2, arbitrary: fc.tuple(fc.constantFrom(9, 10), bytes(9)).map((made) => frameOf(...made)) },
    bytes(9).map((data) => Buffer.concat([frameOf(2, data, false), frameOf(9, data), frameOf(0, data)])),
    fc.tuple(fc.nat(15), bytes(140), fc.boolean(), fc.boolean()).map((made) => frameOf(...made)),
  );
  fc.assert(
    fc.property(fc.array(frame, { maxLength: 12 }), fc.array(fc.nat(600)), (frames, places) => {
      const all = Buffer.concat(frames);
      const cuts = [0, ...places.toSorted((a, b) => a - b), all.length];
      const chunks = cuts.slice(1).map((end, at) => all.subarray(cuts[at], end));
      expect(hear(chunks, true)).toEqual(hear(chunks, false));
    }),
    { numRuns: 500, seed: 1 },
  );
});

test("short frames go on bypassing ws after a long one and a ping", () => {
  const heard: string[] = [];
  const splitter = new FrameSplitter(
    {
      message: (packet) => heard.push(`message ${packet.join()}`),
      other: (bytes) => heard.push(`${bytes.length} bytes`),
    },
    4096,
  );
  const all = Buffer.concat([
    frameOf(2, Buffer.alloc(300)),
    frameOf(9, Buffer.alloc(0)),
    frameOf(2, Buffer.of(1, 2)),
  ]);
  splitter.read(all, all.length);
  expect(heard).toEqual(["308 bytes", "6 bytes", "message 1,2"]);
});
