import { once } from "node:events";
import { Worker } from "node:worker_threads";
import { median } from "../measure.js";

/** Contenders that take turns, each in its own thread. */
export class Race {
  #lanes;

  /** @param {URL[]} modules Each one's default export makes a `Contender` (see lane.js) from a scenario. */
  constructor(modules) {
    this.#lanes = modules.map(
      ({ href }) => new Worker(new URL("lane.js", import.meta.url), { workerData: href }),
    );
  }

  /**
   * Gives each contender's mean `bytes` a tick and median `encodeUs` and `decodeUs`, after as many rounds
   * again to warm up, with the `source` and the `decoded` data that it ended on.
   */
  async run(scenario, { rounds, ticksPerRound }) {
    await this.#inTurn("start", scenario);
    const samples = [];
    for (let round = -rounds; round < rounds; round++) {
      const sample = await this.#inTurn("round", ticksPerRound);
      if (round >= 0) samples.push(sample);
    }
    return (await this.#inTurn("finish")).map((json, lane) => ({
      bytes: samples.reduce((sum, sample) => sum + sample[lane].bytes, 0) / rounds,
      encodeUs: median(samples.map((sample) => sample[lane].encodeUs)),
      decodeUs: median(samples.map((sample) => sample[lane].decodeUs)),
      ...JSON.parse(json),
    }));
  }

  async close() {
    await Promise.all(this.#lanes.map((lane) => lane.terminate()));
  }

  async #inTurn(command, argument) {
    const replies = [];
    for (const lane of this.#lanes) {
      lane.postMessage([command, argument]);
      replies.push((await once(lane, "message"))[0]);
    }
    return replies;
  }
}
