// How many heavy rooms a machine holds. Server and bots share all its cores.
import { setTimeout as sleep } from "node:timers/promises";
import { GAMES } from "./games/rules.js";
import { startRig } from "./rig.js";

const FIRST_ROOMS = 10;
/** While the server has this share of its cores or less in use, a step is long and the look at it short. */
const EASY_SHARE = 0.65;
/** The rooms hold for as long as every player gets this share of its updates. */
const LEAST_SHARE = 0.95;
const [SETTLE_MS, SAMPLE_MS] = [500, 2500];

/** Adds rooms until they no longer keep their rate. Returns the last count that held, and what ended the climb. */
export async function climb(workers, cores) {
  const rig = await startRig({ game: "heavy", contender: "tickwork", workers }, { isPinned: false });
  const look = async (ms) => {
    await sleep(SETTLE_MS);
    const { fewestPackets, seconds, cpuMs, botsCpuMs } = await rig.measure(ms);
    // A sample may end just before an update.
    const share = (fewestPackets + 1) / seconds / GAMES.heavy.tickRate;
    return { share, server: cpuMs / seconds / 1000, bots: botsCpuMs / seconds / 1000 };
  };
  try {
    for (let [held, rooms, isEasy] = [0, FIRST_ROOMS, true]; ; ) {
      await rig.growTo(rooms);
      let seen = await look(isEasy ? SAMPLE_MS / 2 : SAMPLE_MS);
      // Rooms may be moving to another worker.
      if (seen.share < LEAST_SHARE) seen = await look(SAMPLE_MS);
      if (seen.share < LEAST_SHARE) {
        await rig.checkAndLeave();
        return { rooms: held, ending: describe(rooms, seen) };
      }
      held = rooms;
      isEasy = seen.server < EASY_SHARE * cores;
      rooms = Math.max(rooms + 1, Math.round(rooms * (isEasy ? 1.3 : 1.03)));
    }
  } finally {
    await rig.stop();
  }
}

function describe(rooms, { share, server, bots }) {
  const percent = (value) => `${Math.round(100 * value)}%`;
  return `at ${rooms} rooms a player got ${percent(share)} of its updates; the server used ${percent(server)} of a core, and the bots ${percent(bots)}`;
}
