import { expect, it, onTestFinished } from "vitest";
import { isProxy, reactive, readonly, ref } from "vue";
import { eventually, startServer } from "../adapters/node/fixtures/loopback.ts";
import { writeProject } from "../tools/bundle/fixtures/project.ts";
import { connect, createInterpolator, openReplay, RenderClock } from "./index.ts";

const ROOM = `export default {
  init: () => ({ dots: [{ id: "a", x: 0 }] }),
  tick(state, inputs) {
    for (const input of inputs) if (input.kind === "event") state.dots[0].x = input.data;
    return state;
  },
};`;

const WRAPPERS: Record<string, <Value extends object>(value: Value) => any> = {
  ref: (value) => ref(value).value,
  reactive: (value) => reactive({ value }).value,
  readonly: (value) => readonly({ value }).value,
  Proxy: (value) => new Proxy(value, {}),
};

it("a client, an interpolator, its tracks, a clock and a replay work through Vue's proxies and any other", async () => {
  const { url, server } = await startServer({ games: { dots: writeProject(ROOM) } });
  for (const [room, wrap] of Object.entries(WRAPPERS)) {
    const client = wrap(await connect(url, { room, transport: "websocket" }));
    onTestFinished(() => client.leave());
    const view = wrap(createInterpolator(client));
    const options = {
      entities: (state: any) => state.dots,
      key: (dot: any) => dot.id,
      values: { x: (dot: any) => dot.x },
    };
    const track = wrap(view.track(options));
    view.update();
    expect(track.added).toHaveLength(1);
    const heard = new Promise((resolve) => client.on("state", (state: any) => state.dots[0].x && resolve(0)));
    client.sendEvent(5);
    await heard;
    expect([client.status, client.confirmed.state.dots[0].x, isProxy(client.state)]).toEqual([
      "connected",
      5,
      false,
    ]);
    await eventually(() => expect([view.update(), track.entities[0].x][1]).toBe(5));
    expect(wrap(new RenderClock(60)).earliestTick).toBe(0);

    const replay = wrap(await openReplay(await server.room("dots", room).recording(), { trust: true }));
    replay.speed = 2;
    replay.step(10_000);
    expect([replay.speed, replay.state.dots[0].x]).toEqual([2, 5]);
  }
});
