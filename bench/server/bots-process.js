// The first bot is the contender's real client, and its state is checked. The others are alike for every
// contender: a `ws` socket that sends what the real client would, counts what arrives, and decodes no state.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { answerCalls } from "./calls.js";
import { checkBoard, checkEntities } from "./checks.js";
import { CELLS, GAMES, stickAt } from "./games/rules.js";

/** Players do not press in unison: this often, the next few of them in turn do. */
const BEAT_MS = 4;
/** More would overflow the queue of a listening socket. */
const ROOMS_AT_ONCE = 10;
const scenario = JSON.parse(process.argv[2]);
const { players, inputRate } = GAMES[scenario.game];
const { joinAndDecode, joinBlind } = await import(`./${scenario.contender}.js`);
const bots = [];
/** Of the first room. */
let played = [];
let timer;

function startSending() {
  let [lastMs, owed, turn] = [performance.now(), 0, 0];
  return setInterval(() => {
    const nowMs = performance.now();
    owed = Math.min(bots.length, owed + ((nowMs - lastMs) * inputRate * bots.length) / 1000);
    for (lastMs = nowMs; owed >= 1; owed--) {
      // One seat of every room, and then the next seat.
      const rooms = bots.length / players;
      turn = (turn + 1) % bots.length;
      act((turn % rooms) * players + Math.floor(turn / rooms));
    }
  }, BEAT_MS);
}

function act(at) {
  const step = ++bots[at].steps + 7 * at;
  const data = scenario.game === "table" ? { cell: step % CELLS } : stickAt(step);
  if (scenario.game === "table" && at < players) played.push(data.cell);
  bots[at].send(data);
}

async function fillRoom(url, index) {
  const join = async (seat) => {
    const bot = { steps: 0, packets: 0, bytes: 0 };
    const onPacket = (bytes) => {
      bot.packets++;
      bot.bytes += bytes;
    };
    const enter = (index === 0 && seat === 0 && joinAndDecode) || joinBlind;
    return Object.assign(bot, await enter(url, `room-${index}`, scenario, onPacket));
  };
  const first = await join(0);
  return [first, ...(await Promise.all(Array.from({ length: players - 1 }, (_, at) => join(at + 1))))];
}

answerCalls({
  async growTo(url, rooms) {
    timer ??= startSending();
    for (let first = bots.length / players; first < rooms; first += ROOMS_AT_ONCE) {
      const length = Math.min(ROOMS_AT_ONCE, rooms - first);
      bots.push(...(await Promise.all(Array.from({ length }, (_, at) => fillRoom(url, first + at)))).flat());
    }
  },
  /** What a blind bot has received so far: on average, and for the one that got least. */
  takeTraffic() {
    const blind = bots.slice(1);
    const mean = (key) => blind.reduce((sum, bot) => sum + bot[key], 0) / blind.length;
    const fewestPackets = Math.min(...blind.map(({ packets }) => packets));
    const traffic = { packets: mean("packets"), bytes: mean("bytes"), fewestPackets };
    for (const bot of bots) bot.packets = bot.bytes = 0;
    return traffic;
  },
  async checkAndLeave() {
    clearInterval(timer);
    timer = undefined;
    const [witness] = bots;
    if (witness.read && scenario.game === "table") await checkBoard(witness, played);
    else if (witness.read) await checkEntities(witness, scenario.game);
    assert(bots.every((bot) => bot.isOpen()));
    played = [];
    for (const bot of bots.splice(0)) bot.leave();
    await sleep(200);
  },
});
