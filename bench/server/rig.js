import assert from "node:assert/strict";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { startChild } from "./calls.js";
import { cpuMsOf, machineCpuMs, pin, residentBytesOf, treeOf } from "./process-tree.js";

/** A sample is taken again if other programs used more than this share of a core during it. */
const MOST_NOISE = 0.15;
const MOST_TRIES = 12;

/** One contender's server and its bots, each on a core of its own. Nothing in the server is patched. */
export async function startRig(scenario, { isPinned = true, serverFlags = "" } = {}) {
  const folder = mkdtempSync(join(tmpdir(), "tickwork-bench-"));
  const probes = new Set();
  const listener = createServer((probe) => {
    probe.on("close", () => probes.delete(probe)).on("error", () => {});
    probe.once("data", () => probes.add(probe));
  }).listen(join(folder, "probe"));
  const env = {
    BENCH_PROBE: listener.address(),
    NODE_OPTIONS: `--expose-gc --import=${new URL("./probe.js", import.meta.url)} ${serverFlags}`,
  };
  const [server, bots] = await Promise.all([
    startChild("./server-process.js", { ...scenario, folder: join(folder, "data") }, [], env),
    startChild("./bots-process.js", scenario),
  ]);
  const url = await server.call("url");
  return {
    pid: server.pid,
    async growTo(rooms) {
      await bots.call("growTo", url, rooms);
      if (!isPinned) return;
      // Left to itself, Linux runs the bots on the server's core, in the middle of its ticks.
      pin(server.pid, 0);
      pin(bots.pid, 1);
    },
    checkAndLeave: () => bots.call("checkAndLeave"),

    async measure(ms, mostTries = MOST_TRIES) {
      for (let tries = 1; ; tries++) {
        await bots.call("takeTraffic");
        const read = () => [cpuMsOf(server.pid), cpuMsOf(bots.pid), machineCpuMs(), performance.now()];
        const before = read();
        await sleep(ms);
        const [cpuMs, botsCpuMs, allCpuMs, tookMs] = read().map((value, at) => value - before[at]);
        const traffic = await bots.call("takeTraffic");
        const isNoisy = allCpuMs - cpuMs - botsCpuMs > MOST_NOISE * tookMs;
        if (isNoisy && tries < mostTries) continue;
        if (isNoisy && tries > 1) console.warn("Other programs kept the machine busy during a sample.");
        return {
          cpuMs,
          botsCpuMs,
          isNoisy,
          seconds: tookMs / 1000,
          ...traffic,
          residentBytes: residentBytesOf(server.pid),
        };
      }
    },

    /** The heaps and buffers of all its processes and threads, after a full collection. */
    async liveBytes() {
      const ask = async (probe) =>
        JSON.parse((await Promise.all([once(probe, "data"), probe.write("?")]))[0]);
      const answers = await Promise.all([...probes].map(ask));
      for (const { pid } of treeOf(server.pid))
        assert(
          answers.some((answer) => answer.pid === pid),
          "a process of the server has no probe",
        );
      return answers.reduce((sum, { bytes }) => sum + bytes, 0);
    },

    async stop() {
      await bots.stop();
      await server.stop();
      listener.close();
      rmSync(folder, { recursive: true, maxRetries: 3 });
    },
  };
}
