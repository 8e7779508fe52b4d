import { describe, expect, it } from "vitest";
import { encodeClientMessage } from "../../core/protocol/client-message.ts";
import { gameFrom, range, storyOf } from "../../host/fixtures/matches.ts";
import {
  eventually,
  hello,
  join,
  joinRaw,
  openSocket,
  payload,
  startServer,
  watchForHarm,
} from "./fixtures/loopback.ts";

type Raw = Awaited<ReturnType<typeof joinRaw>>;

async function besideBob() {
  const { url, log } = await startServer({ graceMs: 0 });
  const bob = await join(url);
  return { url, log, bob, expectUnharmed: watchForHarm(bob) };
}

const times = (count: number, act: () => void) => range(count).forEach(act);

describe("a bad client costs the other player no tick and no event", () => {
  it.each<[string, string, (raw: Raw) => void]>([
    ["garbage bytes", "malformed", ({ socket }) => socket.send(Uint8Array.of(0xff, 0xfe, 0x80, 0x80))],
    ["an empty packet", "malformed", ({ socket }) => socket.send(new Uint8Array())],
    [
      "a number that never ends",
      "malformed",
      ({ socket }) => socket.send(Buffer.alloc(64, 0xff).fill(2, 0, 1)),
    ],
    ["a text frame", "malformed", ({ socket }) => socket.send('{"type":"ready"}')],
    ["text that is not UTF-8", "malformed", ({ socket }) => socket.send(Buffer.of(0xff), { binary: false })],
    ["an event that is not JSON", "malformed", ({ send }) => send(payload("event", "{oops"))],
    ["a second hello", "malformed", ({ send }) => send(hello())],
    ["a large message", "message-too-large", ({ send }) => send(payload("event", `"${"x".repeat(20_000)}"`))],
    ["a huge message", "message-too-large", ({ socket }) => socket.send(Buffer.alloc(8_000_000, 2))],
    [
      "deep nesting",
      "message-too-deep",
      ({ send }) => send(payload("input", "[".repeat(8000) + "]".repeat(8000))),
    ],
    ["a flood of inputs", "rate-limit", ({ send }) => times(5000, () => send(payload("input", '{"dx":1}')))],
    ["a flood of events", "rate-limit", ({ send }) => times(5000, () => send(payload("event", "{}")))],
    ["a flood of resyncs", "rate-limit", ({ send }) => times(5000, () => send({ kind: "resync" }))],
    [
      "a flood of bytes",
      "rate-limit",
      ({ send }) => times(100, () => send(payload("input", `{"dx":0,"pad":"${"x".repeat(16_000)}"}`))),
    ],
    ["a flood of pings", "rate-limit", ({ socket }) => times(1000, () => socket.ping())],
  ])("when it sends %s, and it is told %s", async (_, code, misbehave) => {
    const { url, bob, expectUnharmed } = await besideBob();
    const raw = await joinRaw(url);
    misbehave(raw);
    expect(await raw.refusal()).toBe(code);
    await eventually(() => expect(Object.keys(bob.state.x)).toEqual([bob.id]));
    await expectUnharmed();
  });

  it.each([
    ["event", "null"],
    ["event", "7"],
    ["input", "null"],
    ["input", '{"dx":{"valueOf":1,"toString":1}}'],
    ["input", '"sideways"'],
  ] as const)("when its %s %s makes the game throw, and the log names it", async (lane, json) => {
    const { url, log, bob, expectUnharmed } = await besideBob();
    const raw = await joinRaw(url);
    raw.send(payload(lane, json));
    await eventually(() => expect(log.join("\n")).toContain(`from ${raw.id}`));
    raw.send(payload("event", '{"echo":"still here"}'));
    await eventually(() => expect(storyOf(bob.state, raw.id)).toEqual(["join", { echo: "still here" }]));
    await expectUnharmed();
  });

  it("when it keeps making the game throw, and it is told faulty-input", async () => {
    const { url, expectUnharmed } = await besideBob();
    const raw = await joinRaw(url);
    raw.socket.on("message", () => raw.send(payload("event", "null")));
    expect(await raw.refusal()).toBe("faulty-input");
    await expectUnharmed();
  });

  it.each([
    ["garbage", Uint8Array.of(0, 0xff)],
    ["no hello", encodeClientMessage(payload("event", "{}"))],
    ["a hello of null", encodeClientMessage({ kind: "hello", hello: null as never })],
    ["a hello of wrong types", encodeClientMessage(hello({ room: 5, attempt: "x" } as never))],
  ])("when it opens with %s", async (_, packet) => {
    const { url, expectUnharmed } = await besideBob();
    const raw = await openSocket(url);
    raw.socket.send(packet);
    expect(await raw.refusal()).toBe("malformed");
    await expectUnharmed();
  });
});

it("keeps __proto__ in a payload as data", async () => {
  const { url, bob } = await besideBob();
  const raw = await joinRaw(url);
  const json = '{"__proto__":{"boom":true}}';
  raw.send(payload("event", json));
  await eventually(() => expect(JSON.stringify(storyOf(bob.state, raw.id)[1])).toBe(json));
  expect({}).not.toHaveProperty("boom");
});

it("blames an event that never returns, then removes its sender, and every room runs on", async () => {
  const { server, url, log } = await startServer();
  const expectUnharmed = watchForHarm(await join(url, { room: "calm" }));
  const [ann, bob] = [await join(url, { room: "stuck" }), await join(url, { room: "stuck" })];
  const rejected: unknown[] = [];
  ann.on("rejected", (event) => rejected.push(event));
  ann.sendEvent({ hang: true });
  ann.sendEvent({ n: 1 });
  await eventually(() => expect(rejected).toEqual([{ hang: true }]));
  expect(log.join("\n")).toContain("endless loop");
  ann.sendEvent({ hang: true });
  await eventually(() => expect(storyOf(bob.state, ann.id)).toEqual(["join", { n: 1 }, "left"]));
  expect([ann.error?.code, bob.status]).toEqual(["faulty-input", "connected"]);
  expect(server.rooms()).toMatchObject([{ status: "playing" }, { status: "playing" }]);
  await expectUnharmed();
});

it("stops sending to a client that stops reading, and brings it back with a snapshot", async () => {
  // 40 kB a tick that cannot be predicted, to fill the system's socket buffers.
  const noisy = await gameFrom(`export default {
    init: () => ({ ticks: 0, noise: Array(5000).fill(0) }),
    tick(state, inputs, ctx) {
      state.ticks++;
      for (let i = 0; i < 5000; i++) state.noise[i] = (i * ctx.tick ** 2 * 40503 % 1000003) / 7;
      for (const { kind, from, data } of inputs) if (kind === "event") ctx.emit({ ...data, from });
      return state;
    },
  };`);
  const { url } = await startServer({ games: { noisy } });
  const bob = await join<{ ticks: number }>(url);
  const expectUnharmed = watchForHarm(bob);
  const raw = await joinRaw(url);
  raw.socket.pause();
  const pausedAtMs = performance.now();
  const alive = setInterval(() => raw.send({ kind: "alive", eventsThrough: -1 }), 500);
  await eventually(() => expect(performance.now() - pausedAtMs).toBeGreaterThan(3500));
  clearInterval(alive);
  raw.socket.resume();
  const updates = () => raw.packets.flatMap(({ update }) => update ?? []);
  await eventually(() => expect(updates().filter(({ kind }) => kind === "snapshot")).toHaveLength(2));
  const resumed = updates().findLastIndex(({ kind }) => kind === "snapshot");
  const [first, second] = [updates()[0], updates()[resumed]] as { tick: number }[];
  expect(second.tick - first.tick).toBeGreaterThan(resumed + 5);
  await expectUnharmed();
});
