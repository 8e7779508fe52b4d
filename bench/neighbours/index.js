// The longest time between two updates of a light room at 60 Hz, beside a room that is hard on its server.
// It may wait two ticks longer than its own tick. The servers are real processes, with SQLite and their workers.
import { fork } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { connect } from "../../dist/client/index.js";
import { interleave, within } from "../measure.js";
import { spin } from "./room.js";

const TICK_MS = 1000 / 60;
/** Their save is just under 16 MiB. */
const ITEMS = 174_000;
/** Long enough for a heavy room to have been seen, and moved. */
const SETTLE_MS = 3000;

export default async function* ({ wanted }) {
  const workPerMs = 1e9 / interleave({ spin: () => spin(1, 1e6) }).spin;
  const ticksOf = (costMs) => ({ work: Math.round(costMs * workPerMs) });
  const cases = {
    "another light room": (site) => beside(site, {}, 5000),
    "a room with 100 ms ticks": (site) => beside(site, ticksOf(100), 5000),
    // It is saved every 600 ticks.
    "a 16 MiB save": (site) => beside(site, { items: ITEMS }, 11_000),
    "a resume of 6 ms ticks": (site) => besideResume(site, ticksOf(6), 570),
    "a resume of 16 MiB": (site) => besideResume(site, { items: ITEMS }, 60),
  };
  for (const [name, measure] of Object.entries(cases)) {
    if (!wanted(name)) continue;
    const site = openSite();
    try {
      const { waitMs, stallMs } = await measure(site);
      yield within(`light room's longest wait beside ${name}`, "ms", waitMs, TICK_MS, 2);
      // Players under TLS, and those who are relayed, wait for this too.
      yield within(`main process's longest stall beside ${name}`, "ms", stallMs, TICK_MS, 2);
    } finally {
      await site.close();
    }
  }
}

async function beside(site, options, forMs) {
  const { url, child } = await site.start();
  const light = await site.join(url, "light", {});
  await site.join(url, "heavy", options);
  await sleep(SETTLE_MS);
  return watch(light, child, () => sleep(forMs));
}

/** The heavy room's server is killed, and the light room's takes it over. */
async function besideResume(site, options, ticks) {
  const [doomed, { url, child }] = [await site.start(), await site.start()];
  const [light, heavy] = [await site.join(url, "light", {}), await site.join(doomed.url, "heavy", options)];
  while (heavy.tick < ticks) await sleep(10);
  doomed.child.kill("SIGKILL");
  const resume = async () => {
    const { tick } = await site.join(url, "heavy", options);
    if (tick < ticks / 2) throw new Error("The room was not resumed.");
    // For its first save.
    await sleep(2000);
  };
  return watch(light, child, resume);
}

async function watch(client, server, during) {
  const readStall = async () => {
    server.send("stall");
    return (await once(server, "message"))[0];
  };
  await readStall();
  let [updatedAtMs, longestMs] = [performance.now(), 0];
  const note = () => {
    longestMs = Math.max(longestMs, performance.now() - updatedAtMs);
    updatedAtMs = performance.now();
  };
  client.on("state", note);
  await during();
  note();
  return { waitMs: longestMs - TICK_MS, stallMs: await readStall() };
}

function openSite() {
  const folder = mkdtempSync(join(tmpdir(), "tickwork-neighbours-"));
  const [children, clients] = [[], []];
  return {
    async start() {
      const child = fork(new URL("./server-process.js", import.meta.url), [folder], { execArgv: [] });
      children.push({ child, exited: once(child, "exit") });
      return { child, url: (await once(child, "message"))[0] };
    },
    async join(url, room, options) {
      const secret = `the player with the number ${clients.length}`;
      clients.push(await connect(url, { room, options, secret, transport: "websocket" }));
      return clients.at(-1);
    },
    async close() {
      for (const client of clients) void client.leave();
      for (const { child } of children) child.kill("SIGKILL");
      await Promise.all(children.map(({ exited }) => exited));
      rmSync(folder, { recursive: true });
    },
  };
}
