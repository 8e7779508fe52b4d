import assert from "node:assert/strict";
import { startChild } from "../../bench/server/calls.js";
import { loadGame } from "../../dist/tools/testing/index.js";

/** Builds each game's `entry`, a URL, into what a server process can be sent. */
export async function buildGames(games) {
  const build = async ([name, game]) => [name, { ...game, entry: (await loadGame(game.entry)).bundle }];
  return Object.fromEntries(await Promise.all(Object.entries(games).map(build)));
}

/** Starts a server under Node's `flags`. `call` reaches the methods in server-process.js. */
export async function startServer(config, flags) {
  const { call, stop } = await start("./server-process.js", {}, flags);
  return { url: await call("start", config), call, stop: () => call("close").then(stop) };
}

/** `check` throws if the witness has lost its link or an event, and gives its longest pause since the last. */
export async function startWitness(url, options) {
  const { call, stop } = await start("./witness-process.js", { url, ...options });
  const check = async () => {
    const { harm, pauseMs } = await call("testify");
    assert(!harm, `The witness was harmed. ${harm}`);
    return pauseMs;
  };
  return { check, stop };
}

/** A child whose calls wait for one another, as its answers are told apart only by their order. */
async function start(file, argument, flags) {
  const child = await startChild(new URL(file, import.meta.url), argument, flags);
  let latest = Promise.resolve();
  const call = (...message) => {
    latest = latest.then(() => child.call(...message));
    return latest;
  };
  return { call, stop: child.stop };
}
