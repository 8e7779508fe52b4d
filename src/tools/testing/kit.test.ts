import { createCtx, createMatch, inputs, loadGame, type MatchOptions } from "tickwork/testing";
import { describe, expect, it } from "vitest";
import { gameFrom, MODES, pair, range, skirmishGame, storyOf } from "../../host/fixtures/matches.ts";
import recorder from "../../host/fixtures/recorder.ts";

async function bytesOf(options: MatchOptions) {
  const { match, ann, bob } = await pair({
    ...options,
    network: { latencyMs: 40, jitterMs: 20, loss: 0.05 },
  });
  for (const step of range(20)) {
    ann.send({ dx: step });
    bob.sendEvent({ echo: step });
    if (step === 5) match.drop(bob);
    if (step === 10) match.restore(bob);
    await match.run(7);
  }
  return [ann, bob].map((client) => Buffer.concat(match.received(client)).toString("hex"));
}

it.each(MODES)(
  "gives the same bytes for the same seed and script, under $mode",
  async ({ sync, predict }) => {
    const first = await bytesOf({ seed: 1, sync, predict });
    expect(await bytesOf({ seed: 1, sync, predict })).toEqual(first);
    expect(await bytesOf({ seed: 2, sync, predict })).not.toEqual(first);
  },
);

describe("stateAt and hashAt", () => {
  it("give what each of the last 600 ticks gave, asked in any order", async () => {
    const { match, ann } = await pair();
    const seen = new Map<number, unknown>();
    ann.on("state", (state, tick) => {
      seen.set(tick, [state, ann.confirmed.hash]);
      ann.send({ dx: tick });
    });
    await match.run(1500);
    for (const back of [1, 599, 0, 300, 299, 600]) {
      const tick = match.tick - back;
      expect([match.stateAt(tick), match.hashAt(tick)]).toEqual(seen.get(tick));
    }
    for (const tick of [0, match.tick + 1, match.tick - 0.5])
      expect(() => match.stateAt(tick)).toThrow(expect.objectContaining({ code: "unknown-tick" }));
  });

  it("give copies of a world that stay as they are", async () => {
    const match = createMatch(skirmishGame);
    (await match.join()).addRPC("Move", { x: 1 });
    await match.run(30);
    const copies = [match.stateAt(match.tick - 10), match.stateAt(match.tick)];
    const x = match.state.Position.unsafe.x[0];
    await match.run(30);
    expect(copies.map((core) => core.Position.unsafe.x[0])).toEqual([x - 10, x]);
  });
});

it("lists faults with their place and sender", async () => {
  const { match, ann } = await pair();
  ann.sendEvent({ boom: true });
  await match.run(5);
  expect(match.faults).toMatchObject([
    { sender: ann.id, message: expect.stringMatching(/boom\n.*recorder\.ts:\d+/) },
  ]);
});

it("rejects a run with what a listener threw, so that an assertion in one fails its test", async () => {
  const { match, ann } = await pair();
  ann.on("state", () => {
    throw new Error("from a listener");
  });
  await expect(match.run(2)).rejects.toThrow("from a listener");
});

it("stops a listener that runs past stuckMs, and lets it be when there is none", async () => {
  const dawdle = async (stuckMs: number) => {
    const { match, ann } = await pair({ stuckMs });
    const stop = ann.on("state", () => {
      stop();
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, stuckMs === Infinity ? 2100 : Infinity);
    });
    await match.run(2);
  };
  await dawdle(Infinity);
  await expect(dawdle(1500)).rejects.toMatchObject({ code: "stuck" });
  await expect(dawdle(0)).rejects.toMatchObject({ code: "bad-config" });
});

it("joins as an earlier client, as a reloaded page would", async () => {
  const { match, ann } = await pair();
  match.drop(ann);
  expect((await match.join({ as: ann })).id).toBe(ann.id);
  expect(storyOf(match.state, ann.id)).toEqual(["join"]);
});

it.each([
  ["room-stopped", "true"],
  ["join-failed", "inputs.length > 0"],
])("says what the game threw when a join is refused with %s", async (code, condition) => {
  const game = await gameFrom(
    `export default { tick(state = {}, inputs) { if (${condition}) throw new Error("no board"); return state; } };`,
  );
  const match = createMatch(game);
  await expect(match.join()).rejects.toMatchObject({
    code,
    message: expect.stringMatching(/no board\n.*\.ts:\d+/),
  });
  match.close();
});

it("names its own misuse", async () => {
  const [{ match }, other] = [await pair(), await pair()];
  await expect(match.run(1.5)).rejects.toMatchObject({ code: "bad-ticks" });
  await expect(match.join({ network: { loss: 5 } })).rejects.toMatchObject({ code: "bad-network" });
  expect(() => match.drop(other.ann)).toThrow(expect.objectContaining({ code: "unknown-client" }));
  await expect(loadGame("./absent.ts")).rejects.toThrow("absent.ts does not exist");
  match.close();
  await expect(match.run(1)).rejects.toMatchObject({ code: "match-closed" });
});

describe("builders", () => {
  it("drive a tick by hand, and collect what it emits", () => {
    const ctx = createCtx({ tick: 30, tickRate: 20 });
    const batch = [
      inputs.join("ann"),
      inputs.leave("bob"),
      inputs.event("ann", { whisper: "cy" }),
      inputs.input("ann", { dx: 2 }),
    ];
    expect(recorder.tick(recorder.init(), batch, ctx).x).toEqual({ ann: 2 });
    expect([ctx.dt, ctx.time]).toEqual([0.05, 1.5]);
    expect(ctx.emitted).toEqual([{ joined: "ann" }]);
    expect(ctx.emittedTo).toEqual([{ id: "cy", event: { whispered: true } }]);
  });

  it("keep what is asked of the server out of what is emitted", () => {
    const ctx = createCtx();
    ctx.report({ score: 1 });
    ctx.kick("ann");
    ctx.end();
    expect([ctx.emitted, ctx.emittedTo]).toEqual([[], []]);
  });

  it("draw what a match with the same seed draws", async () => {
    const game = await gameFrom("export default { tick: (_, __, ctx) => [ctx.random(), ctx.random()] };");
    const match = createMatch(game, { seed: "dice" });
    await match.join();
    await match.run(5);
    const ctx = createCtx({ seed: "dice", tick: match.tick });
    expect([ctx.random(), ctx.random()]).toEqual(match.state);
  });
});
