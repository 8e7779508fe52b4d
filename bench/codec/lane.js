// Runs one contender in a thread of its own. In a shared heap, each would be timed collecting the other's
// garbage, and objects with the same keys would share hidden classes and slow each other down.
import { parentPort, workerData } from "node:worker_threads";
import { elapsedUs } from "../measure.js";

/**
 * @typedef {object} Contender
 * @property {() => Uint8Array} encode Runs a tick and returns its update.
 * @property {(update: Uint8Array) => unknown} decode Applies an update and reads the state.
 * @property {() => unknown} source The sender's data, plain.
 * @property {() => unknown} decoded The receiver's data, plain.
 */

const { default: createContender } = await import(workerData);
/** @type {Contender} */
let contender;

const commands = {
  start(scenario) {
    contender = createContender(scenario);
  },

  /** All the encoding and then all the decoding, as neither end has the other's work in its caches. */
  round(ticks) {
    const updates = [];
    let encodeUs = 0;
    while (updates.length < ticks) {
      const start = performance.now();
      const update = contender.encode();
      encodeUs += (performance.now() - start) * 1000;
      // Colyseus writes each update over the last.
      updates.push(Buffer.from(update));
    }
    const decodeUs = elapsedUs(() => {
      for (const update of updates) contender.decode(update);
    });
    const bytes = updates.reduce((sum, update) => sum + update.length, 0);
    return { bytes: bytes / ticks, encodeUs: encodeUs / ticks, decodeUs: decodeUs / ticks };
  },

  // As JSON, since a structured clone is slow.
  finish: () => JSON.stringify({ source: contender.source(), decoded: contender.decoded() }),
};

parentPort.on("message", ([command, argument]) => parentPort.postMessage(commands[command](argument)));
