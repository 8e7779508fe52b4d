import fc from "fast-check";
import { expect, test } from "vitest";
import { deriveSeed } from "../../../adapters/simulated/seed.ts";
import { VirtualClock } from "../../../adapters/simulated/virtual-clock.ts";
import { KeyedRandom } from "../../math/keyed-random.ts";
import { type Datagram, decodeDatagram, encodeDatagram, SEGMENT_BYTES, WINDOW_SEGMENTS } from "./datagram.ts";
import { encodeFrame, FrameReader } from "./frames.ts";
import { ParityDecoder, parityOf } from "./parity.ts";
import { ReliableChannel } from "./reliable-channel.ts";
import { POSITION } from "./signals.ts";

const LATENCY_MS = 50;
const TICK_MS = 16;

/** Two channels, 50 ms apart, of which `a` is the server's. Each end's `delays` says when the copies of a datagram that it sends arrive. */
function connectChannels() {
  const clock = new VirtualClock();
  const ends = [0, 1].map((index) => {
    const far = () => ends[1 - index].channel;
    const end = {
      channel: undefined as unknown as ReliableChannel,
      delays: (_: Datagram) => [LATENCY_MS],
      datagrams: [] as Uint8Array[],
      streamed: [] as Uint8Array[],
      got: [] as { packet: Uint8Array; atMs: number }[],
      silentAtMs: [] as number[],
      attach: () =>
        end.channel.attach((bytes) => {
          end.datagrams.push(bytes);
          for (const delayMs of end.delays(decodeDatagram(bytes)))
            clock.setTimer(delayMs, () => far().receiveDatagram(bytes));
        }),
    };
    end.channel = new ReliableChannel(clock, {
      isServer: index === 0,
      sendStream: (message) => {
        if (message[0] !== POSITION) end.streamed.push(message);
        clock.setTimer(LATENCY_MS, () => far().receiveStream(message));
      },
      deliver: (packet) => end.got.push({ packet, atMs: clock.now() }),
      silent: () => end.silentAtMs.push(clock.now()),
    });
    return end;
  });
  const pass = (ms: number) => clock.runUntil(clock.now() + ms);
  const [a, b] = ends;
  for (const end of ends) end.attach();
  pass(500);
  /** Sends a packet each tick from `a`, and returns how long each took to arrive. */
  const stream = (ticks: number, bytes: number) => {
    const [before, startMs] = [b.got.length, clock.now()];
    for (let tick = 0; tick < ticks; tick++) {
      a.channel.send(new Uint8Array(bytes));
      pass(TICK_MS);
    }
    pass(1500);
    expect(b.got.length - before).toBe(ticks);
    return b.got.slice(before).map(({ atMs }, tick) => atMs - startMs - tick * TICK_MS);
  };
  return { a, b, clock, pass, stream };
}

const bytesOf = (messages: Uint8Array[]) => messages.reduce((sum, { length }) => sum + length, 0);
const losing = (isLost: (datagram: Datagram, index: number) => boolean) => {
  let index = 0;
  return (datagram: Datagram) => (isLost(datagram, index++) ? [] : [LATENCY_MS]);
};

test("whatever datagrams suffer, each packet arrives once and in order, both ways", () => {
  const size = fc.oneof(
    { weight: 8, arbitrary: fc.nat(300) },
    fc.constantFrom(-1, 0, 1).map((offset) => SEGMENT_BYTES + offset),
    fc.nat(20_000),
  );
  const act = fc.record({
    from: fc.nat(1),
    size,
    times: fc.constantFrom(1, 1, 1, 1, 3, 40),
    waitMs: fc.constantFrom(0, 1, 16, 16, 16, 100, 700),
    loss: fc.constantFrom(0, 0.05, 0.05, 0.3, 1),
    upset: fc.constantFrom(...Array(20).fill(undefined), "detach", "attach", "attach"),
  });
  fc.assert(
    fc.property(fc.array(act, { maxLength: 80, size: "max" }), fc.boolean(), (acts, closes) => {
      const { a, b, pass } = connectChannels();
      const draws = new KeyedRandom(deriveSeed(acts.length, "lane"));
      const sent: Uint8Array[][] = [[], []];
      for (const { from, size, times, waitMs, loss, upset } of acts) {
        const end = [a, b][from];
        end.delays = () =>
          [0, 0.8]
            .filter((rarity) => draws.next() >= Math.max(loss, rarity))
            .map(() => draws.next() ** 3 * 400);
        if (upset === "detach") end.channel.detach();
        if (upset === "attach") end.attach();
        for (let left = times; left > 0; left--) {
          const packet = Buffer.alloc(size, `${sent[from].length},`);
          sent[from].push(packet);
          end.channel.send(packet);
        }
        pass(waitMs);
      }
      if (closes) a.channel.close();
      pass(3000);
      const isAll = (packets: Uint8Array[], { got }: typeof a) =>
        got.length === packets.length &&
        got.every(({ packet }, i) => Buffer.compare(packet, packets[i]) === 0);
      expect([isAll(sent[0], b), closes || isAll(sent[1], a)]).toEqual([true, true]);
      expect([...a.datagrams, ...b.datagrams].every(({ length }) => length < 1000)).toBe(true);
    }),
    { seed: 1, numRuns: 120 },
  );
});

test("a lost datagram delays its own packet by a tick, and no other", () => {
  const { a, stream } = connectChannels();
  a.delays = losing((_, index) => index % 10 === 5);
  const delaysMs = stream(100, 120);
  expect(delaysMs.filter((ms) => ms !== LATENCY_MS)).toEqual(Array(10).fill(LATENCY_MS + TICK_MS));
  expect(a.streamed).toEqual([]);
});

test("copies grow with loss while the path has room for them, and shrink when it ends", () => {
  const { a, stream } = connectChannels();
  const cost = (bytes: number) => {
    a.datagrams.length = 0;
    stream(600, bytes);
    return Math.round(bytesOf(a.datagrams) / 600 / bytes);
  };
  expect([cost(200), cost(700), cost(5000)]).toEqual([2, 1, 1]);
  a.delays = losing((_, index) => index % 12 === 0);
  // 700 bytes have no room for copies, and get a parity every second tick.
  expect([cost(60), cost(200), cost(700), cost(5000)]).toEqual([4, 2, 2, 1]);
  a.delays = losing((_, index) => index % 200 === 0);
  stream(1500, 200);
  // Two do not fit one datagram, so the copy takes its own.
  expect(cost(500)).toBe(2);
  a.delays = losing(() => false);
  stream(1500, 200);
  expect([cost(200), cost(500)]).toEqual([2, 1]);
  expect(a.streamed).toEqual([]);
});

test.each([2200, 4000])("at 2%% loss, parities make up for the lost segments of %i bytes a tick", (bytes) => {
  const { a, stream } = connectChannels();
  const draws = new KeyedRandom(deriveSeed(1, "loss"));
  a.delays = losing(() => draws.next() < 0.02);
  stream(100, bytes);
  a.datagrams.length = 0;
  const delaysMs = stream(1000, bytes).sort((x, y) => x - y);
  expect(delaysMs[990]).toBeLessThanOrEqual(LATENCY_MS + 2 * TICK_MS);
  expect(bytesOf(a.datagrams) / 1000 / bytes).toBeLessThan(1.3);
  expect(a.streamed).toEqual([]);
});

test("a clean path gets no parity, and nor does one on which datagrams queue", () => {
  const { a, stream } = connectChannels();
  const parities = () => {
    stream(100, 3000);
    a.datagrams.length = 0;
    stream(100, 3000);
    return a.datagrams.filter((bytes) => decodeDatagram(bytes).parity).length;
  };
  expect(parities()).toBe(0);
  a.delays = losing((_, index) => index % 50 === 0);
  expect(parities()).toBeGreaterThanOrEqual(50);
  let index = 0;
  a.delays = () => (index++ % 50 === 0 ? [] : [LATENCY_MS + 150]);
  expect(parities()).toBe(0);
});

test("as many lost segments as there are parities are rebuilt, in whatever order the rest come", () => {
  const contents = fc.array(fc.uint8Array({ maxLength: 30 }), { minLength: 8, maxLength: 32 });
  fc.assert(
    fc.property(contents, fc.uniqueArray(fc.nat(7), { minLength: 1 }), fc.nat(999), (all, lost, first) => {
      const segments = all.map((bytes, at) => ({ number: first + at, bytes, continues: at % 2 === 0 }));
      const decoder = new ParityDecoder();
      const rest = segments.filter((_, at) => !lost.includes(at));
      const repaired = [
        ...decoder.repair(rest.slice(first % 4), undefined, first),
        ...lost.flatMap((_, row) => decoder.repair([], parityOf(segments, (first + row) % 128), first)),
        ...decoder.repair(rest.slice(0, first % 4), undefined, first),
      ];
      expect(repaired.sort((x, y) => x.number - y.number)).toEqual(
        segments.filter((_, at) => lost.includes(at)),
      );
    }),
    { seed: 1 },
  );
});

test("a parity of segments beyond the window is refused, so that equations cannot grow on and on", () => {
  const segments = [0, 1].map((at) => ({
    number: WINDOW_SEGMENTS + at,
    bytes: Uint8Array.of(at),
    continues: false,
  }));
  expect(new ParityDecoder().repair([], parityOf(segments, 0), 2)).toEqual([]);
  expect(() => new ParityDecoder().repair([], parityOf(segments, 0), 1)).toThrow("beyond the window");
});

test("only the lost segment of a large packet goes again", () => {
  const { a, b, pass } = connectChannels();
  a.datagrams.length = 0;
  a.delays = losing((_, index) => index === 3);
  a.channel.send(new Uint8Array(8 * SEGMENT_BYTES));
  pass(1000);
  const numbers = a.datagrams.flatMap((bytes) => decodeDatagram(bytes).segments.map(({ number }) => number));
  expect([numbers.slice(0, 8), new Set(numbers.slice(8))]).toEqual([[0, 1, 2, 3, 4, 5, 6, 7], new Set([3])]);
  expect([b.got.length, a.streamed]).toEqual([1, []]);
});

test.each([1, 2, 3])("a lone packet is sent again by datagram when its first %i are lost", (lost) => {
  const { a, b, pass } = connectChannels();
  let left = lost;
  a.delays = losing(({ segments }) => segments.length > 0 && left-- > 0);
  a.channel.send(Uint8Array.of(7));
  pass(500);
  expect([b.got.length, a.streamed]).toEqual([1, []]);
});

test("when acks stop, the stream takes over in well under a second and datagrams dwindle", () => {
  const { a, b, stream, clock } = connectChannels();
  stream(100, 100);
  const cutAtMs = clock.now();
  a.delays = b.delays = () => [];
  expect(Math.max(...stream(300, 100))).toBeLessThan(800);
  expect([a.channel.isUp, b.channel.isUp]).toEqual([false, false]);
  for (const { silentAtMs } of [a, b]) expect(silentAtMs[0] - cutAtMs).toBeLessThan(1500);
  a.datagrams.length = b.datagrams.length = 0;
  expect(new Set(stream(600, 100))).toEqual(new Set([LATENCY_MS]));
  expect(a.datagrams.length + b.datagrams.length).toBeLessThan(14);
});

test("a path that answers probes but drops what is large is tried ever less often", () => {
  const { a, stream } = connectChannels();
  a.delays = losing(({ segments }) => segments.length > 0);
  const stalls = (delaysMs: number[]) =>
    delaysMs.filter((ms, tick) => ms > LATENCY_MS && !(delaysMs[tick - 1] > LATENCY_MS)).length;
  stream(2000, 100);
  expect(stalls(stream(60_000 / TICK_MS, 100))).toBeLessThanOrEqual(4);
});

test("a minute of quiet keeps the path up and the stream in use, for a few bytes", () => {
  const { a, b, pass } = connectChannels();
  const before = a.channel.extraBytesOut;
  const datagramsBefore = bytesOf(a.datagrams);
  pass(60_000);
  expect([a.channel.isUp, b.channel.isUp, a.silentAtMs]).toEqual([true, true, []]);
  const keepaliveBytes = a.channel.extraBytesOut - before - (bytesOf(a.datagrams) - datagramsBefore);
  expect([keepaliveBytes >= 6, a.channel.extraBytesOut - before < 1500]).toEqual([true, true]);
});

test("a peer cannot make a lane hold more than its window", () => {
  const base = { serial: 0, isProbe: false, isAnswer: false, isUp: true, ack: 0, held: [], copies: 1 };
  const full = (number: number) => ({ number, bytes: new Uint8Array(SEGMENT_BYTES), continues: true });
  const feed =
    (...datagrams: Partial<Datagram>[]) =>
    () => {
      const { channel } = connectChannels().a;
      for (const fields of datagrams)
        channel.receiveDatagram(encodeDatagram({ ...base, segments: [], ...fields }));
    };
  expect(feed({ segments: [full(WINDOW_SEGMENTS - 1)] })).not.toThrow();
  expect(feed({ segments: [full(WINDOW_SEGMENTS)] })).toThrow("beyond the window");
  expect(feed(...Array.from({ length: 17 }, (_, number) => ({ segments: [full(number)] })))).toThrow(
    "too many",
  );
  expect(feed({ parity: parityOf([full(0)], 0) })).toThrow("a parity from a client");
  expect(feed({ ack: 1 })).toThrow("never sent");
  expect(() => connectChannels().a.channel.receiveStream(Uint8Array.of(POSITION, 1))).toThrow("out of order");

  // One that never acknowledges: the rest goes to the stream, whose queue the host watches.
  const { a } = connectChannels();
  for (let left = WINDOW_SEGMENTS + 1; left > 0; left--) a.channel.send(Uint8Array.of(1));
  expect(a.streamed.length).toBe(WINDOW_SEGMENTS + 1);
});

test("frames are found however the stream is chunked", () => {
  fc.assert(
    fc.property(
      fc.array(fc.uint8Array({ maxLength: 40 })),
      fc.integer({ min: 1, max: 60 }),
      (messages, step) => {
        const bytes = Buffer.concat(messages.map(encodeFrame));
        const reader = new FrameReader(40);
        const found = [];
        for (let start = 0; start < bytes.length; start += step)
          found.push(...reader.read(bytes.subarray(start, start + step)));
        expect(found).toEqual(messages);
      },
    ),
    { seed: 1 },
  );
});
