import { answerCalls } from "./calls.js";
import { INPUT_RATE, stickAt } from "./workload.js";

/** Players do not press in unison, so their inputs are spread over the interval. */
const SPREAD = 8;
const scenario = JSON.parse(process.argv[2]);
const { joinAndDecode, joinBlind } = await import(`./${scenario.contender}.js`);
const bots = [];

const startMs = performance.now();
let heartbeat = 0;
let timer;

function sendInputs() {
  const due = Math.floor(((performance.now() - startMs) * INPUT_RATE * SPREAD) / 1000);
  for (heartbeat = Math.max(heartbeat, due - SPREAD); heartbeat < due; heartbeat++) {
    for (let at = heartbeat % SPREAD; at < bots.length; at += SPREAD)
      bots[at].send(stickAt(Math.floor(heartbeat / SPREAD) + 7 * at));
  }
}

answerCalls({
  async growTo(url, rooms) {
    timer ??= setInterval(sendInputs, 1000 / INPUT_RATE / SPREAD);
    while (bots.length < rooms * scenario.players) {
      const join = (bots.length === 0 && joinAndDecode) || joinBlind;
      const room = `room-${Math.floor(bots.length / scenario.players)}`;
      bots.push(await join(url, room, scenario));
      bots.push(
        ...(await Promise.all(
          Array.from({ length: scenario.players - 1 }, () => joinBlind(url, room, scenario)),
        )),
      );
    }
  },
  bytesIn: () => bots[0].bytesIn?.() ?? 0,
  check() {
    for (const bot of bots) bot.check();
  },
  leave() {
    clearInterval(timer);
    timer = undefined;
    for (const bot of bots.splice(0)) bot.leave();
  },
});
