// How many heavy rooms a machine holds. Server and bots share all its cores.
import { setTimeout as sleep } from "node:timers/promises";
import { GAMES } from "./games/rules.js";
import { startRig } from "./rig.js";

const FIRST_ROOMS = 10;
/** Steps get shorter as the share of the cores in use nears this. */
const NEARLY_FULL = 0.85;
const LEAST_GROWTH = 0.03;
/** The rooms hold for as long as every player gets this share of its updates. */
const LEAST_SHARE = 0.95;
const [SETTLE_MS, SAMPLE_MS] = [500, 2500];

/** Adds rooms until they no longer keep their rate. Returns the last count that held, and what ended the climb. */
export async function climb(workers, cores) {
  const rig = await startRig({ game: "heavy", contender: "tickwork", workers }, { isPinned: false });
  const look = async (tries) => {
    await sleep(SETTLE_MS);
    const { fewestPackets, seconds, cpuMs, botsCpuMs, isNoisy } = await rig.measure(SAMPLE_MS, tries);
    // A sample may end just before an update.
    const share = (fewestPackets + 1) / seconds / GAMES.heavy.tickRate;
    return { share, isNoisy, server: cpuMs / seconds / 1000, bots: botsCpuMs / seconds / 1000 };
  };
  try {
    for (let [held, rooms] = [0, FIRST_ROOMS]; ; ) {
      await rig.growTo(rooms);
      let seen = await look(1);
      // Rooms may be moving to another worker, or another program may have taken a core.
      if (seen.share < LEAST_SHARE) seen = await look();
      if (seen.share < LEAST_SHARE) {
        if (seen.isNoisy) throw new Error("Other programs ended the climb. Run it on an idle machine.");
        await rig.checkAndLeave();
        return { rooms: held, ending: describe(rooms, seen) };
      }
      held = rooms;
      const growth = Math.max(LEAST_GROWTH, 0.6 * (NEARLY_FULL - seen.server / cores));
      rooms += Math.max(1, Math.round(rooms * growth));
    }
  } finally {
    await rig.stop();
  }
}

function describe(rooms, { share, server, bots }) {
  const percent = (value) => `${Math.round(100 * value)}%`;
  return `at ${rooms} rooms a player got ${percent(share)} of its updates; the server used ${percent(server)} of a core, and the bots ${percent(bots)}`;
}
