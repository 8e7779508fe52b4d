import { describe, expect, it } from "vitest";
import { encodeClientMessage } from "../../core/protocol/client-message.ts";
import { BURST_SECONDS } from "../../core/protocol/limits.ts";
import { eventsOf, gameFrom, range, storyOf } from "../../host/fixtures/matches.ts";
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

const ofBytes = (bytes: number) => `{"pad":"${"x".repeat(bytes - 10)}"}`;
const ofDepth = (depth: number) => "[".repeat(depth) + "]".repeat(depth);

describe("just under a limit is taken, and just over is refused by name", () => {
  it.each([
    ["messageBytes", {}, ofBytes(16_384), ofBytes(16_385), "message-too-large"],
    [
      "messageBytes, raised",
      { messageBytes: 200_000 },
      ofBytes(200_000),
      ofBytes(200_001),
      "message-too-large",
    ],
    ["messageDepth", {}, ofDepth(32), ofDepth(33), "message-too-deep"],
  ])("%s", async (_, limits, under, over, code) => {
    const { url } = await startServer({ limits });
    const bob = await join(url);
    bob.sendEvent(JSON.parse(under));
    expect(() => bob.sendEvent(JSON.parse(over))).toThrow(expect.objectContaining({ code }));
    await eventually(() => expect(storyOf(bob.state, bob.id)).toEqual(["join", JSON.parse(under)]));
    const raw = await joinRaw(url);
    raw.send(payload("event", over));
    expect(await raw.refusal()).toBe(code);
  });

  it.each([
    ["messagesPerSecond", { messagesPerSecond: 10 }, "{}", 10 * BURST_SECONDS],
    ["bytesPerSecond", { bytesPerSecond: 1000, messageBytes: 1000 }, ofBytes(100), 10 * BURST_SECONDS + 8],
  ])("%s", async (_, limits, json, burst) => {
    const { url } = await startServer({ limits });
    const bob = await join(url);
    const [under, over] = [await joinRaw(url), await joinRaw(url)];
    // Its pongs count too, and the bucket fills as the test runs.
    for (const _ of range(burst - 5)) under.send(payload("event", json));
    for (const _ of range(burst + 15)) over.send(payload("event", json));
    expect(await over.refusal()).toBe("rate-limit");
    await eventually(() => expect(storyOf(bob.state, under.id)).toHaveLength(1 + burst - 5));
  });

  it("a real client paces itself, however much it is given", async () => {
    const { url } = await startServer({ limits: { messagesPerSecond: 2000 } });
    const bob = await join(url);
    const events = eventsOf(bob);
    for (const echo of range(3000)) bob.sendEvent({ echo });
    for (const dx of range(20_000)) bob.send({ dx });
    await eventually(() => expect(events.flatMap(({ echo }) => echo ?? [])).toEqual(range(3000)));
    expect(bob.status).toBe("connected");
  });

  it("stateBytes", async () => {
    const grower = await gameFrom(`export default {
      init: () => ({ text: "" }),
      tick(state, inputs) {
        for (const { kind, data } of inputs) if (kind === "event") state.text = "x".repeat(data);
        return state;
      },
    };`);
    const { url, log } = await startServer({ games: { grower }, limits: { stateBytes: 10_000 } });
    const bob = await join<{ text: string }>(url);
    bob.sendEvent(9900);
    await eventually(() => expect(bob.state.text).toHaveLength(9900));
    bob.sendEvent(10_001);
    await eventually(() => expect(log.join()).toContain("stateBytes"));
    expect(bob.state.text).toHaveLength(9900);
  });

  it("maxPeers", async () => {
    const duel = await gameFrom("export default { maxPeers: 2, tick: (state = {}) => state };");
    const { url } = await startServer({ games: { duel } });
    const [ann] = [await join(url), await join(url)];
    await expect(join(url)).rejects.toMatchObject({ code: "room-full" });
    ann.leave();
    await eventually(() => join(url));
  });

  it.each([{ rooms: 2 }, { newRoomsPerAddressPerMinute: 2 }, { newRoomsPerAddressPerDay: 2 }])(
    "%o",
    async (limits) => {
      const { url } = await startServer({ limits });
      for (const room of ["a", "b"]) await joinRaw(url, { room });
      expect(await refusalOf(url, { room: "c" })).toBe("too-many-rooms");
      await joinRaw(url, { room: "a" });
    },
  );

  it("rooms, for those that the server makes, where an idle one makes way", async () => {
    const { server } = await startServer({ limits: { rooms: 1 } });
    expect(await server.room("recorder", "a").create()).toBe(true);
    await expect(server.room("recorder", "b").create()).rejects.toMatchObject({ code: "too-many-rooms" });
    expect(await eventually(() => server.room("recorder", "b").create())).toBe(true);
  });

  it("connectionsPerAddress, where X-Forwarded-For counts for nothing", async () => {
    const { url } = await startServer({ limits: { connectionsPerAddress: 2 } });
    const [first] = [await joinRaw(url), await joinRaw(url)];
    expect(await refusalOf(url, {}, { "x-forwarded-for": "192.0.2.1" })).toBe("too-many-connections");
    first.socket.close();
    await eventually(() => joinRaw(url));
  });

  it("connectionsPerAddress, by the proxy's own entry under trustProxy", async () => {
    const { url } = await startServer({ limits: { connectionsPerAddress: 1 }, trustProxy: true });
    await joinRaw(url, {}, { "x-forwarded-for": "192.0.2.1" });
    await joinRaw(url, {}, { "x-forwarded-for": "192.0.2.2" });
    const spoofed = { "x-forwarded-for": "192.0.2.3, 192.0.2.1" };
    expect(await refusalOf(url, {}, spoofed)).toBe("too-many-connections");
  });

  it("handshakeMs", async () => {
    const { url } = await startServer({ limits: { handshakeMs: 500 } });
    // A busy machine may itself take longer than that to let one in.
    const prompt = await eventually(() => joinRaw(url));
    expect(await (await openSocket(url)).refusal()).toBe("handshake-timeout");
    expect(prompt.socket.readyState).toBe(prompt.socket.OPEN);
  });

  it("a room's key", async () => {
    const { url } = await startServer();
    for (const room of ["k".repeat(128), "__proto__", "../é 🎲"]) await join(url, { room });
    for (const room of ["k".repeat(129), "", "a\nb"]) {
      await expect(join(url, { room })).rejects.toMatchObject({ code: "bad-room-key" });
    }
  });
});

describe("the door", () => {
  it.each([1, 99])("tells a page of protocol %i to reload", async (version) => {
    const { url } = await startServer();
    const raw = await openSocket(url);
    raw.socket.send(encodeClientMessage(hello()).fill(version, 1, 2));
    expect(await raw.refusal()).toBe("protocol-version");
    expect(raw.packets.at(-1)?.control?.refusal?.message).toContain("Reload the page");
  });

  it.each(["chess", "__proto__", ""])("refuses the unknown game %j, and lists the known", async (game) => {
    const { url } = await startServer();
    const refusal = { code: "unknown-game", message: expect.stringContaining("recorder") };
    await expect(join(url, { game })).rejects.toMatchObject(refusal);
  });

  it.each([
    ["throws", 'throw new Error("no database")', /no database\n.*room\.ts:1:/],
    ["never returns", "for (;;);", /endless loop/],
  ])("refuses a room whose init %s, and keeps the cause for the log", async (_, body, logged) => {
    const broken = await gameFrom(`export default { init() { ${body} }, tick: (state) => state };`);
    const { server, url, log } = await startServer({ games: { broken } });
    const refusal = await join(url).catch((error) => error);
    expect(refusal.code).toBe("room-failed");
    expect(refusal.message).not.toContain("database");
    expect(log.join()).toMatch(logged);
    expect(server.rooms()).toEqual([]);
  });

  it("says so when nothing answers", async () => {
    const { server, url } = await startServer();
    await server.close();
    await expect(join(url)).rejects.toMatchObject({ code: "unreachable" });
  });
});
