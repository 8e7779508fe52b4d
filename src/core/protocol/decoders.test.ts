// Every decoder is fed good bytes, and then those bytes cut short, altered and replaced by noise.
import { describe, expect, test } from "vitest";
import { createGuard } from "../../adapters/node/tick-guard.ts";
import { deriveSeed } from "../../adapters/simulated/seed.ts";
import { VirtualClock } from "../../adapters/simulated/virtual-clock.ts";
import { RoomReplica } from "../../game/room/room-replica.ts";
import { WorldReplica } from "../../game/world/feed/world-replica.ts";
import { randomEntry } from "../../game/world/inputs/sample-inputs.ts";
import { range, recorderGame, skirmishGame } from "../../host/fixtures/matches.ts";
import { loadGame } from "../../tools/bundle/load-game.ts";
import { TickworkError } from "../errors.ts";
import { decodeCheckpoint, encodeCheckpoint } from "../journal/checkpoint.ts";
import { FrameDecoder, FrameEncoder } from "../journal/frame-stream.ts";
import { RecordCodec } from "../journal/record.ts";
import { KeyedRandom } from "../math/keyed-random.ts";
import type { Frame } from "../simulation/frame.ts";
import type { Game } from "../simulation/game.ts";
import type { Replica } from "../simulation/simulation.ts";
import { decodeClientMessage, encodeClientMessage } from "./client-message.ts";
import { encodeDatagram, SEGMENT_BYTES } from "./datagram/datagram.ts";
import { encodeFrame, FrameReader } from "./datagram/frames.ts";
import { ReliableChannel } from "./datagram/reliable-channel.ts";
import { POSITION } from "./datagram/signals.ts";
import { DEFAULT_SEND_LIMITS } from "./limits.ts";
import { decodePayload, encodePayload } from "./payload.ts";
import { encodeServerPacket, ServerPacketReader } from "./server-packet.ts";

/** `FUZZ_RUNS=200000 FUZZ_SEED=2` digs deeper. */
const RUNS = Number(process.env.FUZZ_RUNS ?? 1000);
const FUZZ_SEED = process.env.FUZZ_SEED ?? 1;
/** A few bytes may rightly describe a world of the largest size, but no more than that. */
const MOST_BYTES = 512 * 1024 * 1024;
/** Stops a hang. No decoding comes near it. */
const guard = createGuard(10_000);
const SEED = new Uint8Array(16);

interface Subject {
  /** Good inputs, in the order in which one decoder takes them. */
  readonly inputs: readonly Uint8Array[];
  open(): (bytes: Uint8Array) => unknown;
  /** Default `["malformed"]`. */
  readonly codes?: readonly string[];
}

function play(game: Game, draw: (tick: number) => { lane: "input" | "event"; data: unknown }) {
  const simulation = game.create(SEED);
  const feed = simulation.openFeed();
  const encoder = new FrameEncoder();
  const updates: Uint8Array[] = [];
  const frames: Uint8Array[] = [];
  for (const tick of range(14)) {
    const { lane, data } = draw(tick);
    const entry = tick < 2 ? { kind: "join", id: `p${tick}` } : { kind: lane, id: `p${tick % 2}`, data };
    const frame = { tick, entries: [entry], skipped: false } as Frame;
    simulation.step(frame);
    const update = feed.advance(tick, ["p0"]);
    const encoded = encoder.encode(frame);
    if (tick >= 8) updates.push(tick === 8 ? update.snapshot("p0")! : update.delta("p0")!);
    if (tick >= 8) frames.push(tick === 8 ? encoder.snapshot() : encoded);
  }
  return { game, updates, frames, saved: simulation.save() };
}

const room = play(recorderGame.open({}), (tick) =>
  tick % 3 === 0
    ? { lane: "input", data: { dx: tick / 7 } }
    : { lane: "event", data: { echo: [tick, null, { name: `é${tick}`, on: true }, [0.1 * tick]] } },
);
const worldDraws = new KeyedRandom(deriveSeed(1, "world"));
/** The secretive world throws at a `Rename` that names no slot. */
function drawEntry(game: Game): { lane: "input" | "event"; data: any } {
  const entry: any = randomEntry(game as never, () => worldDraws.next());
  return entry.data[0] === "Rename" ? drawEntry(game) : entry;
}
const [world, secretive] = [
  skirmishGame.open({ sync: "state" }),
  (await loadGame(new URL("../../game/world/fixtures/secretive.ts", import.meta.url))).open({}),
].map((game) => play(game, () => drawEntry(game)));

const replicaOf = (replica: Replica) => (bytes: Uint8Array) => {
  replica.apply(bytes);
  return replica.hash();
};
const framesOf = () => {
  let decoder: FrameDecoder | undefined;
  return (bytes: Uint8Array) => {
    if (decoder) decoder.decode(bytes);
    else decoder = new FrameDecoder(bytes, 0);
  };
};
const checkpoint = { saved: world.saved, stream: world.frames[0] };
const json = encodePayload({ type: "build", at: [1.5, -2], deep: { er: [null, "é"] } });
const receipt = { serial: 0, isProbe: true, isAnswer: true, isUp: true, ack: 0, held: [], copies: 3 };
const segment = (number: number, continues = false) => ({
  number,
  bytes: new Uint8Array(continues ? SEGMENT_BYTES : 9),
  continues,
});

/** With packets in flight, and a clock that moves between arrivals. */
function busyLane() {
  const clock = new VirtualClock();
  const lane = new ReliableChannel(clock, { sendStream() {}, deliver() {} });
  lane.attach(() => {});
  lane.receiveStream(Uint8Array.of(POSITION, 0));
  lane.receiveDatagram(encodeDatagram({ ...receipt, segments: [] }));
  for (const bytes of [10, 3000, 10, 10]) lane.send(new Uint8Array(bytes));
  return { lane, tick: () => clock.runUntil(clock.now() + 100) };
}

const SUBJECTS: Record<string, Subject> = {
  "client messages": {
    inputs: [
      encodeClientMessage({
        kind: "hello",
        hello: {
          room: "a",
          secret: "s".repeat(16),
          instance: "i",
          attempt: 0,
          firstEvent: 0,
          eventsThrough: -1,
        },
      }),
      encodeClientMessage({ kind: "event", tick: 300, json }),
      encodeClientMessage({ kind: "pong", eventsThrough: 70_000 }),
      encodeClientMessage({ kind: "desync", report: "x" }),
    ],
    open: () => decodeClientMessage,
    codes: ["malformed", "protocol-version"],
  },
  payloads: {
    inputs: [json],
    open: () => (bytes) => decodePayload(bytes, DEFAULT_SEND_LIMITS),
    codes: ["malformed", "message-too-deep"],
  },
  "server packets": {
    inputs: [
      ...encodeServerPacket({
        control: { refusal: { code: "a", message: "b" } },
        pingRttMs: 200,
        receipt: { settled: 3, durable: 2 },
        events: [{ tick: 900, json: "[]" }],
        hash: 2 ** 31,
        update: { kind: "snapshot", tick: 900, bytes: room.updates[1] },
      }),
      Uint8Array.of(0x80, 0x22, 7),
      Uint8Array.of(0x81, 2, 1, 2, 3),
    ],
    open() {
      const reader = new ServerPacketReader();
      return (bytes) => reader.read(bytes);
    },
  },
  datagrams: {
    inputs: [
      encodeDatagram({ ...receipt, serial: 1, ack: 1, held: [3, 5], segments: [segment(0), segment(3)] }),
      encodeDatagram({ ...receipt, serial: 4, ack: 2, segments: [segment(1, true)] }),
      encodeDatagram({ ...receipt, serial: 5, ack: 7, segments: [segment(2), segment(4)] }),
    ],
    open() {
      const { lane, tick } = busyLane();
      return (bytes) => [lane.receiveDatagram(bytes), tick()];
    },
  },
  "a lane's stream": {
    inputs: [Uint8Array.of(1, 2, 3), Uint8Array.of(POSITION, 1), json].map(encodeFrame),
    codes: ["malformed", "message-too-large"],
    open() {
      const [{ lane }, frames] = [busyLane(), new FrameReader(65_536)];
      return (bytes) => frames.read(bytes).map((message) => lane.receiveStream(message));
    },
  },
  "a room's frames": { inputs: room.frames, open: framesOf, codes: ["malformed", "newer-format"] },
  "a world's frames": { inputs: world.frames, open: framesOf, codes: ["malformed", "newer-format"] },
  "a room's updates": { inputs: room.updates, open: () => replicaOf(new RoomReplica()) },
  "a world's updates": { inputs: world.updates, open: () => replicaOf(new WorldReplica()) },
  "a world's partial updates": { inputs: secretive.updates, open: () => replicaOf(new WorldReplica()) },
  "a room's saves": {
    inputs: [room.saved],
    open: () => (bytes) => room.game.restore(SEED, bytes).hash(),
    codes: ["bad-save"],
  },
  "a world's saves": {
    inputs: [world.saved],
    open: () => (bytes) => world.game.restore(SEED, bytes).hash(),
    codes: ["malformed", "other-schema"],
  },
  "a world's saves, under other code": {
    inputs: [world.saved],
    open: () => (bytes) => world.game.migrate(SEED, bytes).hash(),
  },
  checkpoints: {
    inputs: [encodeCheckpoint(checkpoint)],
    open: () => (bytes) => new FrameDecoder(decodeCheckpoint(bytes).stream, 0),
    codes: ["malformed", "newer-format"],
  },
  "journal records": {
    inputs: [
      new RecordCodec().encode({ kind: "checkpoint", firstTick: 9, code: "c", seed: SEED, checkpoint }),
      new RecordCodec().encode({ kind: "frames", firstTick: 9, notes: [1], hash: 5, frames: room.frames }),
    ],
    open: () => (bytes) => new RecordCodec().decode(bytes),
    codes: ["damaged"],
  },
};

function spoil(good: Uint8Array, below: (limit: number) => number): Uint8Array {
  const at = below(good.length);
  const noise = (length: number) => Uint8Array.from({ length }, () => below(256));
  const splice = (dropped: number, added: Uint8Array) =>
    new Uint8Array(Buffer.concat([good.subarray(0, at), added, good.subarray(at + dropped)]));
  const ways = [
    () => good.slice(0, at),
    () => noise(below(200)),
    () => splice(good.length, noise(below(200))),
    () => splice(1, Uint8Array.of(good[at] ^ (1 << below(8)))),
    () => splice(below(4), noise(below(4))),
    // Runs of zeros and of ones are how our codes spell huge counts; digits are how a schema does.
    () => splice(below(8), new Uint8Array(1 + below(8)).fill([0, 0xff, 0x39][below(3)])),
  ];
  return ways[below(ways.length)]();
}

describe.each(Object.entries(SUBJECTS))(
  "the decoder of %s",
  (name, { inputs, open, codes = ["malformed"] }) => {
    test("takes spoilt bytes with a named error, in bounded time and memory", { timeout: RUNS * 30 }, () => {
      inputs.forEach(open());
      const draws = new KeyedRandom(deriveSeed(FUZZ_SEED, name));
      const below = (limit: number) => Math.floor(draws.next() * limit);
      const surprises = new Map<string, string>();
      let refusals = 0;
      const attempt = (run: number) => {
        const spoilt = below(inputs.length);
        const decode = open();
        // It is fed on after an error too, as a decoder must not be left in a state that crashes it.
        for (const [index, good] of inputs.entries()) {
          try {
            decode(index === spoilt ? spoil(good, below) : good);
          } catch (thrown) {
            refusals++;
            if (thrown instanceof TickworkError && codes.includes(thrown.code)) continue;
            const { code, name, stack } = thrown as TickworkError;
            surprises.set(code ?? name + stack?.split("\n")[1], `run ${run}: ${stack?.slice(0, 600)}`);
          }
        }
      };
      const usedBytes = () => {
        const { heapUsed, arrayBuffers } = process.memoryUsage();
        return heapUsed + arrayBuffers;
      };
      for (let first = 0; first < RUNS; first += 20) {
        const beforeBytes = usedBytes();
        guard(() => range(20).map((offset) => attempt(first + offset)));
        expect(usedBytes() - beforeBytes, `runs from ${first}`).toBeLessThan(MOST_BYTES);
      }
      expect(Object.fromEntries(surprises)).toEqual({});
      expect(refusals).toBeGreaterThan(RUNS / 10);
    });
  },
);
