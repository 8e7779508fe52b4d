import { fileURLToPath } from "node:url";
import fc from "fast-check";
import { describe, expect, it, vi } from "vitest";
import { gameFrom, range } from "../../host/fixtures/matches.ts";
import { gateway, source, VIEW } from "./fixtures/virtual-gateway.ts";

describe("a JSON client", () => {
  it("plays beside a page, and is sent its own view and nothing else", async () => {
    const { site, join, run } = await gateway();
    const bob = await site.join("bob");
    const ann = await join("ann");
    expect(ann.welcome).toMatchObject({ id: "ann", room: "main", game: "game", tickRate: 60 });
    ann.send({ type: "input", data: { dx: 1 } });
    ann.send({ type: "event", data: 7 });
    ann.send({ type: "event", data: "no number" });
    await run(300);
    expect(ann.state).toEqual({ ...bob.state, hands: { ann: "the hand of ann" } });
    expect([bob.state.held, bob.state.taken, ann.heard]).toEqual([{ dx: 1 }, [7], ["a7", "b7", "c7"]]);
    expect(ann.messages).toContainEqual({ type: "rejected", data: "no number" });
    expect(JSON.stringify(ann.messages)).not.toContain("hand of bob");
    ann.send({ type: "leave" });
    await run(300);
    expect([bob.state.story.at(-1), ann.isClosed, ann.error]).toEqual(["left", true, undefined]);
  });

  it("watches late, and follows the players whom the game allows", async () => {
    const members = `${VIEW}, spectatorDelayMs: 200, mayFollow: (state, spectator, id) => id !== "cy"`;
    const { site, join, run } = await gateway({ games: { game: await gameFrom(source(members)) } });
    const [ann] = [await site.join("ann"), await site.join("bob"), await site.join("cy")];
    await run(300);
    const fan = await join("fan", { spectate: true, follow: "bob" });
    expect([fan.welcome.following, fan.state.hands]).toEqual(["bob", { bob: "the hand of bob" }]);
    for (const player of ["ann", "cy"]) {
      fan.send({ type: "follow", player });
      await run(400);
      expect(fan.messages.at(-1)).toEqual({ type: "follow", player, isGranted: player === "ann" });
      expect([fan.welcome.following, fan.state.hands]).toEqual(["ann", { ann: "the hand of ann" }]);
    }
    void ann.leave();
    await run(500);
    expect([fan.welcome.following, fan.state.hands]).toEqual([undefined, { "@spectator": null }]);
  });

  it("follows a game that predicts, and its inputs wait for no stamp", async () => {
    const { join, run } = await gateway({ games: { game: await gameFrom(source("predict: true")) } });
    const ann = await join("ann");
    for (const n of range(12)) {
      ann.send({ type: "input", data: n });
      await run(120);
      expect(ann.state.held).toBe(n);
    }
  });

  it("plays a world, by the names of its schema", async () => {
    const path = JSON.stringify(fileURLToPath(new URL("../../game/world/fixtures/game.ts", import.meta.url)));
    const world = await gameFrom(`import game from ${path}; export default { ...game, sync: "state" };`);
    const { join, run } = await gateway({ games: { world } });
    const ann = await join("ann");
    const ship = () =>
      Object.values<any>(ann.state.entities).find(({ Pilot }) => Pilot?.slot === ann.welcome.slot);
    const { x } = ship().Position;
    ann.send({ type: "input", data: { Move: { x: 1 } } });
    ann.send({ type: "event", data: ["Fire", { angle: 0 }] });
    await run(500);
    expect(ship().Position.x).toBeGreaterThan(x + 10);
    expect(ann.heard).toContainEqual({ signal: "Fired", data: { slot: ann.welcome.slot } });
  });

  it("is refused by a game under rollback, before any room is made", async () => {
    const { site, join } = await gateway({ games: { game: await gameFrom(source('sync: "rollback"')) } });
    expect((await join("ann")).error.code).toBe("needs-state-sync");
    expect((await site.join("bob")).state.story).toEqual(["join"]);
  });

  it("keeps its socket through a transfer, and hears how a room ended", async () => {
    const { join, run } = await gateway();
    const ann = await join("ann");
    ann.send({ type: "event", data: { key: "cave" } });
    await run(1000);
    expect([ann.welcome.room, ann.state.story]).toEqual(["cave", ["join"]]);
    ann.send({ type: "event", data: 1 });
    ann.send({ type: "event", data: { end: true } });
    await run(500);
    expect([ann.state.taken, ann.error.code, ann.error.result]).toEqual([[1], "ended", "over"]);
  });

  it("is relayed to a room on another node, and stays when that node stops", async () => {
    const { site, join, run } = await gateway({}, { privateUrl: "http://10.0.0.1" });
    const other = await site.start("b", { privateUrl: "http://10.0.0.2" });
    await site.finish(other.server.room("game", "main").create());
    const ann = await join("ann");
    expect(other.server.rooms().map(({ peers }) => peers)).toEqual([1]);
    const stopped = other.stop();
    for (const n of range(5)) ann.send({ type: "event", data: n });
    await stopped;
    await run(2000);
    expect([ann.isClosed, ann.state.taken, ann.state.story]).toEqual([false, range(5), ["join"]]);
  });

  it("is told the address of a node that has one of its own", async () => {
    const { site, join } = await gateway();
    const other = await site.start("b");
    await site.finish(other.server.room("game", "main").create());
    const redirect = { type: "redirect", url: "https://b.example", game: "game", room: "main" };
    expect((await join("ann")).messages).toEqual([redirect]);
  });

  it("times out when it falls silent, and its socket is closed", async () => {
    const { site, join, run } = await gateway({ graceMs: 1000 });
    const bob = await site.join("bob");
    (await join("ann")).stall();
    await run(20_000);
    expect(bob.state.story).toEqual(["join", "join", "timeout"]);
  });

  it("has each event once, both ways, however its links are cut", async () => {
    const cuts = fc.array(fc.tuple(fc.nat(3), fc.nat(150), fc.nat(6)), { minLength: 4, maxLength: 8 });
    await fc.assert(
      fc.asyncProperty(cuts, async (plan) => {
        const { dial, run } = await gateway();
        let ann = dial();
        ann.resume({ token: "ann" });
        await run(400);
        for (const [events, waitMs, messages] of plan) {
          ann.cutAfter(messages);
          for (const _ of range(events)) ann.sendCounted(ann.nextSeq);
          await run(waitMs);
          ann.cut();
          ann = dial(ann);
          ann.resume({ token: "ann" });
        }
        await run(4000);
        const all = range(ann.nextSeq);
        expect([ann.state.taken, ann.state.story, ann.unacked]).toEqual([all, ["join"], []]);
        expect(ann.heard).toEqual(all.flatMap((n) => [`a${n}`, `b${n}`, `c${n}`]));
      }),
      { seed: 1, numRuns: 30 },
    );
  });

  it("is told the server's clock", async () => {
    const { site, join, run } = await gateway();
    const bob = await site.join("bob");
    await run(5000);
    const beforeMs = bob.serverNow();
    const { serverNow } = (await join("ann")).welcome;
    expect(Math.abs(serverNow - beforeMs)).toBeLessThan(100);
  });

  it("may say hello, send an event and leave without waiting", async () => {
    const { site, dial, run } = await gateway();
    const [bob, ann] = [await site.join("bob"), dial()];
    ann.send({ type: "hello", token: "ann" });
    ann.send({ type: "event", data: 7 });
    ann.send({ type: "leave" });
    await run(600);
    expect([bob.state.taken, bob.state.story, ann.isClosed]).toEqual([[7], ["join", "join", "left"], true]);
  });

  it("is held to the server's own limits before the welcome", async () => {
    const { dial, run } = await gateway({ limits: { messageBytes: 30_000 } });
    const ann = dial();
    ann.send({ type: "hello", token: "ann" });
    ann.send({ type: "input", data: "x".repeat(20_000) });
    await run(400);
    expect([ann.error, ann.state?.held.length]).toEqual([undefined, 20_000]);
  });

  it.each([
    ["many", 200, 0],
    ["large", 4, "x".repeat(15_000)],
  ])("may not pile up %s events while it waits in a queue", async (_, perSecond, data) => {
    const { join, run } = await gateway({
      games: { game: { entry: await gameFrom(source()), queue: { size: 2 } } },
    });
    const ann = await join("ann", { find: { kind: "queue" } });
    for (const _ of range(15)) {
      for (const _ of range(perSecond)) ann.send({ type: "event", data });
      await run(1000);
    }
    expect(ann.messages[0].type).toBe("waiting");
    expect(ann.error).toMatchObject({ code: "rate-limit", message: expect.stringContaining("game takes") });
  });

  it("cannot answer pings that it has not read", async () => {
    const { join, run } = await gateway();
    const ann = await join("ann");
    ann.stall();
    for (const _ of range(15)) {
      ann.pong();
      await run(1000);
    }
    expect(ann.wasTurnedAway()).toBe(true);
  });

  it("is closed alone when serving it throws in a timer", async () => {
    const { site, join, runtime } = await gateway();
    vi.spyOn(runtime.acceptor, "accept").mockImplementationOnce(() => {
      throw new Error("A bug");
    });
    expect((await join("ann")).error.code).toBe("unavailable");
    expect(site.log.join()).toContain("A bug");
    expect((await join("bob")).state.story).toEqual(["join"]);
  });

  const deep = (depth: number) => `{"type":"event","data":${"[".repeat(depth)}${"]".repeat(depth)}}`;
  it.each([
    ["text", ["hello"], "malformed", "not JSON"],
    ["an unknown type", ['{"type":"move"}'], "malformed", "`type`"],
    ["a misspelt field", ['{"type":"event","date":1}'], "malformed", '"date"'],
    ["a second hello", ['{"type":"hello"}'], "malformed", "second hello"],
    ["a `seq` with no instance", ['{"type":"event","data":1,"seq":0}'], "malformed", "`instance`"],
    ["a deep event", [deep(33)], "message-too-deep", "32"],
    ["a far deeper one", [deep(20_000)], "malformed", "256"],
    [
      "a large input",
      [JSON.stringify({ type: "input", data: "x".repeat(17_000) })],
      "message-too-large",
      "16384",
    ],
    ["a flood", range(2000).map(() => '{"type":"input","data":1}'), "rate-limit", "240"],
  ])("is removed for %s, and told why", async (_, texts, code, words) => {
    const { site, join, run } = await gateway();
    const bob = await site.join("bob");
    const ann = await join("ann");
    for (const text of texts) ann.write(text);
    await run(300);
    expect(ann.error).toMatchObject({ code, message: expect.stringContaining(words) });
    expect([ann.isClosed, bob.state.story, site.log.filter((line) => /JSON/.test(line))]).toEqual([
      true,
      ["join", "join", "left"],
      [],
    ]);
  });

  it("counts against its address from its opening, and must say hello in time", async () => {
    const { dial, join, run } = await gateway({ limits: { connectionsPerAddress: 2 } });
    const [mute, ann] = [dial(), await join("ann")];
    expect((await join("bob")).error).toMatchObject({ code: "too-many-connections", retryAfterMs: 500 });
    await run(5000);
    expect([mute.error.code, ann.error]).toEqual(["handshake-timeout", undefined]);
    expect((await join("bob")).welcome.id).toBe("bob");
  });
});
