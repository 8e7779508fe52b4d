// What JSON clients cost a server beside binary ones, in the action game, and how long a crowd of them holds its thread.
import { fork } from "node:child_process";
import { once } from "node:events";
import { monitorEventLoopDelay } from "node:perf_hooks";
import { setTimeout as sleep } from "node:timers/promises";
import { createServer } from "../../dist/tools/server/index.js";
import { loadGame } from "../../dist/tools/testing/index.js";
import { within } from "../measure.js";

const RUN_MS = 4000;

export default async function* () {
  const game = await loadGame(new URL("../server/games/action.js", import.meta.url));
  const [json, binary] = [await play(game, "json", 16), await play(game, "binary", 16)];
  yield within("16 players: CPU a player a second, against binary", "ms", json.cpuMs, binary.cpuMs, null);
  yield within("16 players: sent to a player a second, against binary", "kB", json.kB, binary.kB, null);
  const crowd = await play(game, "json", 100, 1);
  yield within("100 players: updates a second, against the tick rate", "/s", crowd.updates, 60, null);
  yield within(
    "100 players: the main thread's longest stall, against a commit",
    "ms",
    crowd.stallMs,
    50,
    null,
  );
}

async function play(game, protocol, players, workers = 0) {
  // With no workers all of the server is in this process, and so is counted.
  const server = await createServer({ games: { game }, data: ":memory:", workers, webTransport: false });
  const bots = fork(new URL("./bots.js", import.meta.url), [
    await server.listen({ port: 0 }),
    protocol,
    players,
  ]);
  const count = async () => {
    bots.send("count");
    return (await once(bots, "message"))[0];
  };
  try {
    await once(bots, "message");
    await sleep(2000);
    const [before, cpu, stalls] = [
      await count(),
      process.cpuUsage(),
      monitorEventLoopDelay({ resolution: 1 }),
    ];
    stalls.enable();
    await sleep(RUN_MS);
    stalls.disable();
    const [{ user, system }, after] = [process.cpuUsage(cpu), await count()];
    if (after.playing !== players || after.updates === before.updates)
      throw new Error("A bot has stopped playing.");
    const share = (players * RUN_MS) / 1000;
    return {
      cpuMs: (user + system) / 1000 / share,
      kB: (after.bytes - before.bytes) / 1000 / share,
      updates: (after.updates - before.updates) / share,
      stallMs: stalls.max / 1e6,
    };
  } finally {
    bots.kill();
    await server.close();
  }
}
