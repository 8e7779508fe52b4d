import { createMatch } from "tickwork/testing";
import { describe, expect, it } from "vitest";
import { eventsOf, gameFrom, MODES, pair, range, recorderGame, storyOf } from "./fixtures/matches.ts";

describe("a tick's batch", () => {
  it("holds joins, leaves by id, events as they arrived, then inputs by id", async () => {
    const match = createMatch(recorderGame);
    const clients = [];
    for (const _ of range(5)) clients.push(await match.join());
    const [a, b, c, d, e] = clients.sort((x, y) => (x.id < y.id ? -1 : 1));
    e.send({ dx: 5 });
    e.sendEvent({ n: 1 });
    d.leave();
    b.sendEvent({ n: 2 });
    a.leave();
    e.sendEvent({ n: 3 });
    c.send({ dx: 3 });
    const joiner = await match.join();
    expect(match.state.batch).toEqual([
      { kind: "join", id: joiner.id },
      { kind: "leave", id: a.id, reason: "left" },
      { kind: "leave", id: d.id, reason: "left" },
      { kind: "event", from: e.id, data: { n: 1 } },
      { kind: "event", from: b.id, data: { n: 2 } },
      { kind: "event", from: e.id, data: { n: 3 } },
      { kind: "input", from: c.id, data: { dx: 3 } },
      { kind: "input", from: e.id, data: { dx: 5 } },
    ]);
  });

  it("repeats the latest input until it is replaced or the link drops", async () => {
    const { match, ann } = await pair();
    for (const dx of [100, 200, 1]) ann.send({ dx });
    await match.run(10);
    expect(match.state.x[ann.id]).toBe(10);
    match.drop(ann);
    await match.run(10);
    expect(match.state.x[ann.id]).toBe(10);
    match.restore(ann);
    await match.run(10);
    expect(match.state.batch).toEqual([{ kind: "input", from: ann.id, data: { dx: 1 } }]);
  });

  it("gives a leaver's last events before its leave, however many", async () => {
    const { match, ann } = await pair();
    for (const n of range(600)) ann.sendEvent({ n });
    ann.leave();
    await match.run(200);
    expect(storyOf(match.state, ann.id)).toEqual(["join", ...range(600).map((n) => ({ n })), "left"]);
  });

  it("shows a peer that leaves and returns within a tick as leaving, and joining on the next", async () => {
    const { match, ann } = await pair();
    ann.leave();
    const again = await match.join({ as: ann });
    const [leave, join] = match.state.log.slice(-2);
    expect(again.id).toBe(ann.id);
    expect([leave.kind, join.kind, join.tick - leave.tick]).toEqual(["leave", "join", 1]);
  });

  it("logs payloads as they were sent, whatever the game does to them", async () => {
    const { match, ann, bob } = await pair({ sync: "rollback" });
    ann.sendEvent({ tamper: true, keep: 1 });
    await match.run(90);
    expect(bob.confirmed.state).toEqual(match.stateAt(bob.confirmed.tick));
    expect(bob.stats.desyncs).toBe(0);
  });

  it("keeps `__proto__` in a payload as data", async () => {
    const { match, ann, bob } = await pair();
    ann.sendEvent(JSON.parse('{"__proto__":{"boom":true},"n":1}'));
    await match.run(2);
    expect(JSON.stringify(storyOf(bob.state, ann.id)[1])).toBe('{"__proto__":{"boom":true},"n":1}');
    expect(match.faults).toEqual([]);
  });
});

describe("a room", () => {
  it("handles its last leave, then pauses with its tick count and state", async () => {
    const { match, ann, bob } = await pair();
    ann.leave();
    bob.leave();
    await match.run(1);
    const { tick, state } = match;
    expect(state.x).toEqual({});
    await match.run(300);
    expect(match.tick).toBe(tick);
    const cat = await match.join();
    expect([cat.tick, cat.state.ticks]).toEqual([tick + 1, state.ticks + 1]);
  });

  it("refuses a peer beyond maxPeers, and gives a freed place at once", async () => {
    const match = createMatch(
      await gameFrom(`export default { maxPeers: 1, tick(s = { here: 0, most: 0 }, inputs) {
        for (const { kind } of inputs) s.most = Math.max(s.most, (s.here += kind === "join" ? 1 : -1));
        return s;
      } }`),
    );
    const first = await match.join();
    await expect(match.join()).rejects.toMatchObject({ code: "room-full" });
    first.leave();
    expect((await match.join()).state).toEqual({ here: 1, most: 1 });
  });

  it("sends state at sendRate, but events and a joiner's first state at once", async () => {
    const match = createMatch(
      await gameFrom(`export default { sendRate: 2, tick(s, inputs, ctx) {
        for (const input of inputs) if (input.kind === "event") ctx.emit(input.data);
        return { tick: ctx.tick };
      } }`),
    );
    const ann = await match.join();
    expect(ann.state).toEqual({ tick: 0 });
    const [ticks, events] = [[] as number[], eventsOf(ann)];
    ann.on("state", (state, tick) => ticks.push(state.tick === tick ? tick : -1));
    ann.sendEvent("now");
    await match.run(1);
    expect(events).toEqual(["now"]);
    await match.run(118);
    expect(ticks).toEqual([29, 59, 89, 119]);
  });

  it("sends emitTo's event to that peer alone", async () => {
    const { match, ann, bob } = await pair();
    const [forAnn, forBob] = [eventsOf(ann), eventsOf(bob)];
    ann.sendEvent({ whisper: bob.id });
    await match.run(2);
    expect([forAnn, forBob]).toEqual([[], [{ whispered: true }]]);
    expect(Buffer.concat(match.received(ann)).includes("whispered")).toBe(false);
  });

  it.each(MODES)("lets a listener added after joining hear the join's own events ($mode)", async (mode) => {
    const match = createMatch(recorderGame, mode);
    const ann = await match.join();
    const heard: unknown[] = [];
    ann.on("event", (event, info) => heard.push([event, info]));
    await match.run(1);
    expect(heard).toEqual([[{ joined: ann.id }, { tick: 0, from: "@server" }]]);
  });
});
