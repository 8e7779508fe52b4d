import { setTimeout as sleep } from "node:timers/promises";
import { getHeapCodeStatistics } from "node:v8";
import { liveBytes } from "../measure.js";
import { answerCalls } from "./calls.js";

const scenario = JSON.parse(process.argv[2]);
let ticks = 0;

const { serve } = await import(`./${scenario.contender}.js`);
const url = await serve(scenario, () => ticks++);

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
    ticks = 0;
    const [cpuBefore, startMs] = [process.cpuUsage(), performance.now()];
    await sleep(ms);
    const { user, system } = process.cpuUsage(cpuBefore);
    const seconds = (performance.now() - startMs) / 1000;
    return {
      cpuMsPerSecond: (user + system) / 1000 / seconds,
      ticksPerSecond: ticks / seconds,
    };
  },
});
