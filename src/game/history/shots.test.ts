import { describe, expect, it, onTestFinished } from "vitest";
import { MODES } from "../../host/fixtures/matches.ts";
import type { MatchOptions } from "../../tools/testing/match.ts";
import { createMatch } from "../../tools/testing/virtual-match.ts";
import { loadRoom, loadWorld, openPage, scoreOf } from "./fixtures/range.ts";

/** TICKWORK_FULL=1 plays more seeds. */
const SEEDS = process.env.TICKWORK_FULL ? [1, 2, 3, 4, 5, 6, 7, 8, 9, 10] : [1];
const LOADERS = { room: loadRoom, world: loadWorld };
const games = {};
const gameOf = async (kind: string) => (games[kind] ??= await LOADERS[kind]());
const linkOf = (rttMs: number) => ({ latencyMs: rttMs / 2, jitterMs: 5 + rttMs / 12, loss: 0.02 });

async function start(game, options: MatchOptions, page?: object) {
  const match = createMatch<any, unknown, any>(game, options);
  onTestFinished(() => match.close());
  const client = await match.join();
  const { view, aim, shoot } = openPage(client, page);
  const draw = async (frames: number) => {
    for (let frame = 0; frame < frames; frame++) {
      await match.run(1);
      view.update();
    }
  };
  await draw(60);
  const fire = async (shots: number, beforeEach = () => {}) => {
    for (let shot = 0; shot < shots; shot++) {
      await draw(2);
      beforeEach();
      shoot(aim(shot));
    }
    await match.run(60);
    expect([match.faults, client.stats.desyncs]).toEqual([[], 0]);
    return scoreOf(match.state);
  };
  return { match, client: client as any, view, aim, shoot, draw, fire };
}

describe.each(["room", "world"])("perfectly aimed shots in a %s", (kind) => {
  const cases = [40, 120, 300].flatMap((rttMs) => [false, true].map((predict) => ({ rttMs, predict })));

  it.each(cases)(
    "hit at a round trip of $rttMs ms with jitter and loss; predict: $predict",
    async (given) => {
      for (const seed of SEEDS) {
        const options = {
          seed,
          sync: "state",
          predict: given.predict,
          network: linkOf(given.rttMs),
        } as const;
        const { shots, hits } = await (await start(await gameOf(kind), options)).fire(100);
        expect(shots).toBe(100);
        expect(hits, `seed ${seed}`).toBeGreaterThanOrEqual(99);
      }
    },
  );

  it("hit under rollback", async () => {
    const { fire } = await start(await gameOf(kind), { sync: "rollback", network: linkOf(120) });
    expect(await fire(20)).toEqual({ shots: 20, hits: 20 });
  });

  it("miss if the page does not say what it saw", async () => {
    const { fire, client } = await start(await gameOf(kind), { sync: "state", network: linkOf(120) });
    expect(await fire(20, () => client.noteDrawn(1e6))).toEqual({ shots: 20, hits: 0 });
  });

  it.each(MODES.slice(1))("are predicted to hit under $mode", async ({ sync, predict }) => {
    const { match, client, shoot, draw } = await start(await gameOf(kind), {
      sync,
      predict,
      network: { latencyMs: 60 },
    });
    shoot();
    await draw(4);
    expect([scoreOf(client.state), scoreOf(match.state).shots]).toEqual([{ shots: 1, hits: 1 }, 0]);
  });
});

describe("in a room, they also hit", () => {
  const links = [
    { rttMs: 40, members: "" },
    { rttMs: 120, members: "" },
    { rttMs: 300, members: "maxRewindMs: 1500" },
  ].flatMap((link) => [false, true].map((predict) => ({ ...link, predict })));

  it.each(process.env.TICKWORK_FULL ? links : links.slice(3, 4))(
    "over a WebSocket alone that stalls, at a round trip of $rttMs ms; predict: $predict",
    async ({ rttMs, members, predict }) => {
      const game = await loadRoom(members);
      const seeds = process.env.TICKWORK_FULL ? SEEDS : [5];
      let hits = 0;
      for (const seed of seeds) {
        const network = { ...linkOf(rttMs), datagrams: false };
        hits += (await (await start(game, { seed, predict, network })).fire(100)).hits;
      }
      expect(hits / seeds.length).toBeGreaterThanOrEqual(99);
    },
  );

  it("when updates are rarer than ticks, and cut the corners of a curve", async () => {
    const { fire } = await start(await loadRoom("sendRate: 5"), { network: { latencyMs: 30 } });
    expect(await fire(30)).toEqual({ shots: 30, hits: 30 });
  });

  it("when a predicting page's frames take 100 ms, and keep its timers waiting", async () => {
    const options = { predict: true, network: { latencyMs: 75 } };
    const { match, client, view, shoot } = await start(await gameOf("room"), options);
    (match as any).hide(client, 100);
    for (let frame = 0; frame < 20; frame++) {
      await match.run(6);
      // A browser hands over clicks just before a frame.
      if (frame >= 10) shoot();
      view.update();
    }
    await match.run(30);
    expect(scoreOf(match.state)).toEqual({ shots: 10, hits: 10 });
  });

  it("when a predicting page draws the targets from its prediction", async () => {
    const { fire } = await start(
      await gameOf("room"),
      { predict: true, network: linkOf(120) },
      { isRemote: false },
    );
    expect(await fire(20)).toEqual({ shots: 20, hits: 20 });
  });

  it.each(MODES)("when a page has no interpolator, under $mode", async ({ sync, predict }) => {
    const { match, client, view, shoot } = await start(await gameOf("room"), {
      sync,
      predict,
      network: linkOf(300),
    });
    view.close();
    await match.run(10);
    shoot(client.state.targets[0]);
    await match.run(30);
    expect(scoreOf(match.state)).toEqual({ shots: 1, hits: 1 });
  });
});

describe("a client that lies about its clock", () => {
  it.each([
    { rttMs: 40, members: "", boundMs: 40 + 100 + 2000 / 60 },
    { rttMs: 120, members: "predict: true", boundMs: 120 + 100 + 2000 / 60 },
    { rttMs: 600, members: "", boundMs: 500 },
    { rttMs: 120, members: "maxRewindMs: 50", boundMs: 50 },
  ])(
    "gets no further back than $boundMs ms at a round trip of $rttMs ms",
    async ({ rttMs, members, boundMs }) => {
      const { match, client, shoot } = await start(await loadRoom(members), {
        network: { latencyMs: rttMs / 2 },
      });
      // It aims where a target truly was, 600 ms before its shot is sent or long before.
      for (const ticksAgo of [36, 50]) {
        client.noteDrawn(match.tick - ticksAgo);
        shoot(match.stateAt(match.tick - ticksAgo).targets[0]);
      }
      await match.run(60);
      const shot = { isHit: false, behind: expect.closeTo((boundMs * 60) / 1000, 1) };
      expect(match.state.shots).toMatchObject([shot, shot]);
    },
  );

  it("sees nothing of the future", async () => {
    const { match, client, shoot } = await start(await gameOf("room"), {});
    client.noteDrawn(match.tick + 500);
    const { tick } = match;
    shoot();
    await match.run(3);
    expect(match.state.shots).toMatchObject([{ behind: 0, x: match.stateAt(tick).targets[0].x }]);
  });
});
