import { createMatch } from "tickwork/testing";
import { describe, expect, it } from "vitest";
import { MODES, range, skirmishGame } from "../../host/fixtures/matches.ts";

describe.each(MODES)("a world's client ($mode)", (mode) => {
  const start = async (options = {}) => {
    const match = createMatch(skirmishGame, { ...mode, network: { latencyMs: 40 }, ...options });
    const [ann, bob] = [await match.join(), await match.join()];
    await match.run(60);
    return { match, ann, bob };
  };

  it("drains inputs once a tick, and hears each signal predicted and verified once", async () => {
    const { match, ann, bob } = await start();
    const stages = { Predicted: 0, Verified: 0, Cancelled: 0 };
    for (const stage of ["Predicted", "Verified", "Cancelled"] as const) {
      bob.signal<{ slot: number }>("Fired")[stage].subscribe(({ data }) => (stages[stage] += data.slot));
    }
    let drains = 0;
    const stop = bob.drainInputs((_, addRPC) => {
      addRPC("Move", { x: 1, y: Number.NaN });
      if (drains++ % 10 === 0) addRPC("Fire", { angle: 1 });
    });
    await match.run(100);
    stop();
    await match.run(30);
    expect([ann.slot, bob.slot]).toEqual([0, 1]);
    expect(Math.abs(drains - 100)).toBeLessThanOrEqual(1);
    const shots = Math.ceil(drains / 10);
    expect(stages).toEqual({ Predicted: shots, Verified: shots, Cancelled: 0 });
    expect([...ann.state.Player.shots]).toEqual([0, shots, 0, 0]);
    expect(ann.confirmed.hash).toBe(match.hashAt(ann.confirmed.tick));
  });

  it("gains no speed by sending faster, and loses nothing by it", async () => {
    const { match, ann } = await start();
    for (const _ of range(100)) ann.addRPC("Fire", { angle: 0 });
    await match.run(30);
    expect(match.state.Player.shots[0]).toBeLessThanOrEqual(30 + 8);
    await match.run(90);
    expect(match.state.Player.shots[0]).toBe(100);
  });

  it("cannot send a server event, or an input for another slot", async () => {
    const { match, ann } = await start();
    expect(() => ann.addRPC("SetPhase", { phase: 9 })).toThrow("Only the server");
    expect(() => ann.addRPC("Fier")).toThrow("not an input");
    ann.sendEvent(["SetPhase", { phase: 9 }]);
    ann.sendEvent(["PlayerLeft", { slot: 1 }]);
    ann.sendEvent(["Fire", { angle: 0, playerSlot: 1 }]);
    ann.send({ SetPhase: { phase: 9 } });
    ann.addRPC("Fire");
    await match.run(30);
    expect(match.faults.map((fault) => fault.code)).toEqual(Array(4).fill("bad-input"));
    for (const core of [match.state, ann.state]) {
      expect([core.Match.phase, core.Moving.length >= 2, ...core.Player.shots]).toEqual([
        0,
        true,
        1,
        0,
        0,
        0,
      ]);
    }
  });

  it("runs the server's hooks", async () => {
    const calls: unknown[] = [];
    const { match, ann, bob } = await start({
      hooks: {
        onPlayerJoin: (ctx: any, { slot }: any) => ctx.emitServerEvent("SetPhase", { phase: slot + 1 }),
        onPlayerLeave: (_: any, { slot }: any, reason: string) => void calls.push([slot, reason]),
        onInput: (_: any, { slot }: any, { name, data }: any) =>
          !(name === "Fire" && slot === 0 && data.angle > 1),
      },
    });
    for (const angle of [1, 2, 1]) ann.addRPC("Fire", { angle });
    bob.leave();
    await match.run(30);
    expect([ann.state.Match.phase, ann.state.Player.shots[0], calls]).toEqual([2, 2, [[1, "left"]]]);
  });

  it("loses only the input that makes a system throw", async () => {
    const { match, ann, bob } = await start();
    ann.addRPC("Fire", { angle: 666 });
    bob.addRPC("Fire", { angle: 1 });
    await match.run(90);
    expect(match.faults).toMatchObject([
      { sender: ann.id, message: expect.stringMatching(/jammed[\s\S]*game\.ts:\d+/) },
    ]);
    expect([...ann.state.Player.shots]).toEqual([0, 1, 0, 0]);
    expect([ann.stats.desyncs, ann.confirmed.hash]).toEqual([0, match.hashAt(ann.confirmed.tick)]);
  });
});
