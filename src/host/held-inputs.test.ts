import { createMatch, type MatchOptions } from "tickwork/testing";
import { describe, expect, onTestFinished, test } from "vitest";
import { gameFrom, MODES, range } from "./fixtures/matches.ts";

const SOURCE = `export default {
  init: () => ({ presses: 0, last: { fire: false, aim: 0, weapon: 0 }, weapons: 0 }),
  tick(state, inputs) {
    for (const { kind, data } of inputs) {
      if (kind !== "input") continue;
      if (data.fire && !state.last.fire) state.presses++;
      if (data.weapon !== state.last.weapon) state.weapons++;
      state.last = data;
    }
    return state;
  },
};`;

const NETWORKS = {
  jitter: { latencyMs: 40, jitterMs: 30 },
  "loss on a stream": { latencyMs: 40, jitterMs: 30, loss: 0.02, datagrams: false },
  "loss of datagrams": { latencyMs: 40, jitterMs: 30, loss: 0.02 },
};

async function play(options: MatchOptions) {
  // The watchdog starts a thread for each `run`, which costs far more than these ticks.
  const match = createMatch(await gameFrom(SOURCE), { ...options, stuckMs: Infinity });
  onTestFinished(() => match.close());
  const client = await match.join();
  await match.run(60);
  return { match, client };
}

describe.each(MODES)("under $mode", ({ sync, predict }) => {
  describe.each(Object.entries(NETWORKS))("with %s", (_, network) => {
    test.each([1, 2, 6])("every press of %i ticks reaches a tick", async (ticks) => {
      const { match, client } = await play({ sync, predict, network });
      for (const press of range(200)) {
        client.send({ fire: true, aim: 0, weapon: 0 });
        await match.run(ticks);
        client.send({ fire: false, aim: 0, weapon: 0 });
        await match.run(1 + (press % 7));
      }
      await match.run(60);
      expect(match.state.presses).toBe(200);
    });

    test("each of a run of numbers that are held for two ticks reaches a tick", async () => {
      const { match, client } = await play({ sync, predict, network });
      for (const weapon of range(200)) {
        client.send({ fire: false, aim: 0, weapon: weapon + 1 });
        await match.run(2);
      }
      await match.run(60);
      expect(match.state.weapons).toBe(200);
    });

    test("a stick that always moves loses no press beside it, and builds up no lag", async () => {
      const { match, client } = await play({ sync, predict, network });
      const lags: number[] = [];
      for (const aim of range(2000)) {
        client.send({ fire: aim % 10 === 5, aim, weapon: 0 });
        await match.run(1);
        lags.push(aim - match.state.last.aim);
      }
      await match.run(60);
      expect(match.state.presses).toBe(200);
      // The path takes up to 70 ms, which is 4.2 ticks, and a client that predicts aims a little beyond it.
      expect(lags.slice(-1000).toSorted((a, b) => a - b)[500]).toBeLessThanOrEqual(
        sync === "state" && !predict ? 4 : 7,
      );
    });
  });

  test("what was held during a long stall is not acted out afterwards", async () => {
    const { match, client } = await play({ sync, predict });
    match.stall(client);
    for (const press of range(60)) {
      client.send({ fire: press % 2 === 0, aim: press, weapon: 0 });
      await match.run(3);
    }
    match.restore(client);
    await match.run(60);
    expect(match.state.last.aim).toBe(59);
    // Half a second holds five of the thirty, and a client that predicts has sent a few before it holds still.
    expect(match.state.presses).toBeLessThanOrEqual(9);
  });
});
