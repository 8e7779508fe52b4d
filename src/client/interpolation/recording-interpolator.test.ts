import { describe, expect, it, onTestFinished } from "vitest";
import { createMatch, loadGame } from "../../tools/testing/index.ts";
import { createRecordingInterpolator } from "./index.ts";
import { Tape } from "./tape.ts";

const load = (path: string) => loadGame<any, any>(new URL(path, import.meta.url));
const GAMES = {
  room: {
    game: await load("./fixtures/sliders.ts"),
    move: (client, speed) => client.send(speed),
    entities: (state) => state,
    key: (slider) => slider.id,
    x: (slider) => slider.x,
  },
  world: {
    game: await load("../../game/world/fixtures/game.ts"),
    move: (client, y) => client.addRPC("Move", { x: 0, y }),
    entities: (core) => core.Moving,
    key: (entity, core) => core.entities.ref(entity),
    x: (entity, core) => core.Position.unsafe.y[entity],
  },
  bell: { game: await load("./fixtures/bell.ts"), entities: (bell) => [bell], key: () => 0, x: ({ x }) => x },
};
const MODES = [{ sync: "state" }, { sync: "state", predict: true }, { sync: "rollback" }] as const;

async function start(kind: string, mode: object = {}, keepMs = 1000) {
  const { game, entities, key, x, move } = GAMES[kind];
  const match = createMatch<any, unknown, any>(game, {
    network: { latencyMs: 40 },
    stuckMs: Infinity,
    ...mode,
  });
  onTestFinished(() => match.close());
  const client = await match.join();
  const view = createRecordingInterpolator(client, { keepMs });
  const track = view.track({ entities, key, values: { x } });
  const draw = async (frames: number) => {
    const drawn: { tick: number; x: number }[] = [];
    while (drawn.length < frames) {
      await match.run(1);
      drawn.push({ tick: view.update(), x: track.entities[0].x });
    }
    return drawn;
  };
  const trueAt = (tick: number) => x([...entities(match.stateAt(tick))][0], match.stateAt(tick));
  return { match, client, view, track, draw, trueAt, move: (speed: number) => move(client, speed) };
}

describe.each(MODES)("with %o", (mode) => {
  it.each(["room", "world"])("a %s's past is shown in slow motion, and then the present", async (kind) => {
    const { client, view, draw, move, trueAt } = await start(kind, mode, 500);
    move(1);
    await draw(40);
    move(-1);
    await draw(20);
    const fromTick = client.confirmed.tick - 25;
    view.replay({ fromTick, toTick: fromTick + 20, speed: 0.25 });
    // It takes longer than the recording keeps.
    const frames = await draw(80);
    for (const [frame, { tick, x }] of frames.entries()) {
      expect(tick).toBeCloseTo(fromTick + frame / 4);
      const [before, after] = [trueAt(Math.floor(tick)), trueAt(Math.floor(tick) + 1)];
      expect(x).toBeCloseTo(before + (after - before) * (tick % 1));
    }
    expect(Math.max(...frames.map(({ x }) => x))).toBeGreaterThan(Math.max(frames[0].x, frames[79].x));
    expect([view.isReplaying, view.remoteTick > fromTick + 90]).toEqual([true, true]);
    const [, , live] = await draw(3);
    expect([view.isReplaying, live.tick > fromTick + 100]).toEqual([false, true]);
  });

  it("a room that slept stands still until its event, which is given again", async () => {
    const { client, view, draw } = await start("bell", mode, 3000);
    await draw(70);
    client.sendEvent("ring");
    await draw(70);
    const heard: any[] = [];
    view.replay({ speed: 2, onEvent: (event, { tick }) => heard.push({ event, tick }) });
    const frames = await draw(50);
    expect(heard).toMatchObject([{ event: { x: 1 } }]);
    const rungTick = heard[0].tick;
    expect(new Set(frames.filter(({ tick }) => tick <= rungTick - 1).map(({ x }) => x))).toEqual(
      new Set([0]),
    );
    expect(new Set(frames.filter(({ tick }) => tick >= rungTick).map(({ x }) => x))).toEqual(new Set([1]));
  });
});

it("records while nothing is drawn, and keeps only `keepMs`", async () => {
  const { match, client, view, draw, move, trueAt } = await start("room");
  move(1);
  await match.run(200);
  const oldest = client.tick - 60;
  view.replay({ fromTick: 0 });
  expect(await draw(1)).toEqual([{ tick: oldest, x: trueAt(oldest) }]);
  view.replay({ toTick: 50 });
  expect(view.isReplaying).toBe(false);
});

it("keeps each update that a stall held up, and so cuts no corner", async () => {
  const { match, client, view, track, draw } = await start("room", { predict: true });
  const bob = await match.join();
  bob.send(1);
  await draw(20);
  match.stall(client);
  for (const speed of [1, -1]) {
    bob.send(speed);
    await match.run(10);
  }
  match.restore(client);
  await draw(10);
  view.replay({ fromTick: client.confirmed.tick - 25 });
  for (let frame = 0; frame < 25; frame++) {
    const [{ tick }] = await draw(1);
    expect(track.entities[1].x).toBeCloseTo(match.stateAt(Math.round(tick))[1].x);
  }
});

it("lets go of old samples", () => {
  const tape = new Tape<number, number>({ entities: (x) => [x], key: () => 0, values: { x: (x) => x } });
  for (let tick = 0; tick <= 100; tick++) tape.record(tick, tick, -Infinity, tick - 10);
  expect(tape.copy().sample(0)).toEqual([{ key: 0, entity: 90, x: 90 }]);
});

it("shows the entities of the past, and says who comes and goes at each cut", async () => {
  const { match, client, view, track, draw, move } = await start("room");
  move(1);
  await draw(10);
  await match.join();
  await draw(10);
  const counts = () => [track.entities.length, track.added.length, track.removed.length];
  view.replay();
  await draw(1);
  expect([counts(), track.entities[0].entity]).toEqual([[1, 1, 2], { id: client.id, x: 0, speed: 0 }]);
  view.stopReplay();
  await draw(1);
  expect(counts()).toEqual([2, 2, 1]);
});

it("forgets the past of a room that the player has been moved from", async () => {
  const { client, view, draw, move } = await start("room");
  move(1);
  await draw(30);
  view.replay();
  const movedTick = client.tick;
  Object.defineProperty(client, "room", { value: "cave" });
  await draw(5);
  expect(view.isReplaying).toBe(false);
  view.replay();
  expect((await draw(1))[0].tick).toBeGreaterThanOrEqual(movedTick);
});

it("refuses numbers that make no sense", async () => {
  const { client, view } = await start("room");
  for (const keepMs of [0, NaN, Infinity])
    expect(() => createRecordingInterpolator(client, { keepMs })).toThrow(`keepMs is ${keepMs}`);
  expect(() => view.replay({ speed: 0 })).toThrow("speed is 0");
  expect(() => view.replay({ fromTick: NaN })).toThrow("fromTick is NaN");
  expect(() => view.replay({ fromTick: 9, toTick: 3 })).toThrow("earlier first");
});
