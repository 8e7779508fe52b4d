import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { connect } from "tickwork/client";
import { expect, it, onTestFinished } from "vitest";
import { eventually } from "../src/adapters/node/fixtures/loopback.ts";
import { freePort } from "../src/adapters/node/fixtures/redis.ts";
import { openPage, roomSource } from "../src/game/history/fixtures/range.ts";
import { makeProject } from "./project.ts";
import { runCli, startCli } from "./serve.ts";

it.runIf(process.env.TICKWORK_FULL)(
  "gives the same hits after kill -9, and in a replay",
  { timeout: 180_000 },
  async () => {
    const { cwd } = makeProject({ "room.ts": roomSource(), "index.html": "<!doctype html>" });
    const built = await runCli(["build"], { cwd });
    expect(built.code, built.output).toBe(0);
    const [data, port] = [join(cwd, ".tickwork"), `${await freePort()}`];
    const serve = async () => {
      const server = await startCli(["serve", "--port", port, "--data", data], { cwd });
      onTestFinished(async () => void (await server.stop("SIGKILL")));
      return server;
    };
    const first = await serve();
    const ann = await connect<any>(first.url, { transport: "websocket" });
    const { view, shoot } = openPage(ann);
    // A checkpoint falls at tick 600, among the shots.
    while (ann.tick < 660) {
      await sleep(16);
      view.update();
      if (ann.tick > 560) shoot();
    }
    await sleep(500);
    const live = structuredClone(ann.state.shots);
    await ann.leave();
    await first.stop("SIGKILL");
    expect(live.some(({ isHit, behind }) => isHit && behind > 1)).toBe(true);

    const bob = await connect<any>((await serve()).url, { transport: "websocket" });
    await eventually(() => expect(bob.state.shots).toEqual(live));
    await bob.leave();
    expect(await runCli(["export"], { cwd })).toMatchObject({ code: 0 });
    const replayed = await runCli(["replay", "room-main.replay", "--at", `${ann.tick}`], { cwd });
    expect(JSON.parse(replayed.output).shots).toEqual(live);
  },
);
