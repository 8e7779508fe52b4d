import { setTimeout as sleep } from "node:timers/promises";
import { getHeapCodeStatistics } from "node:v8";
import { liveBytes } from "../measure.js";
import { answerCalls } from "./calls.js";
import { TICK_RATE } from "./workload.js";

const scenario = JSON.parse(process.argv[2]);
const lastTickMs = new WeakMap();
/** How much later than one tick after the last each tick was done. */
let lateMs;

function onTick(room) {
  if (!lateMs) return;
  const nowMs = performance.now();
  const last = lastTickMs.get(room);
  if (last?.of === lateMs) lateMs.push(nowMs - last.atMs - 1000 / TICK_RATE);
  if (last?.of === lateMs) last.atMs = nowMs;
  else lastTickMs.set(room, { of: lateMs, atMs: nowMs });
}

const { serve } = await import(`./${scenario.contender}.js`);
const url = await serve(scenario, onTick);

answerCalls({
  url: () => url,
  /** Without compiled code, which grows with time and not with rooms. */
  liveBytes() {
    const bytes = liveBytes();
    const code = getHeapCodeStatistics();
    return bytes - code.code_and_metadata_size - code.bytecode_and_metadata_size;
  },
  /** CPU is the whole process's: every thread, and the kernel's share. */
  async measure(ms) {
    lateMs = [];
    const [cpuBefore, startMs] = [process.cpuUsage(), performance.now()];
    await sleep(ms);
    const { user, system } = process.cpuUsage(cpuBefore);
    const seconds = (performance.now() - startMs) / 1000;
    const sorted = Float64Array.from(lateMs).sort();
    lateMs = undefined;
    return {
      cpuMsPerSecond: (user + system) / 1000 / seconds,
      ticksPerSecond: sorted.length / seconds,
      p99LateMs: sorted[Math.floor(sorted.length * 0.99)] ?? 0,
    };
  },
});
