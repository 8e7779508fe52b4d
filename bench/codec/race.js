import { elapsedUs, median } from "../measure.js";

/**
 * Streams ticks through each contender in turns. Gives each one's mean bytes a tick and its median
 * microseconds to encode and to decode, after as many rounds again to warm up.
 */
export function race(contenders, { rounds, ticksPerRound }) {
  const samples = contenders.map(() => []);
  for (let round = -rounds; round < rounds; round++) {
    contenders.forEach((contender, index) => {
      const sample = runRound(contender, ticksPerRound);
      if (round >= 0) samples[index].push(sample);
    });
  }
  return samples.map((taken) => ({
    bytes: taken.reduce((sum, sample) => sum + sample.bytes, 0) / rounds,
    encodeUs: median(taken.map((sample) => sample.encodeUs)),
    decodeUs: median(taken.map((sample) => sample.decodeUs)),
  }));
}

/** All the encoding and then all the decoding, as neither end has the other's work in its caches. */
function runRound({ encode, decode }, ticks) {
  const updates = [];
  let encodeUs = 0;
  while (updates.length < ticks) {
    const start = performance.now();
    const update = encode();
    encodeUs += (performance.now() - start) * 1000;
    // Colyseus writes each update over the last.
    updates.push(Buffer.from(update));
  }
  const decodeUs = elapsedUs(() => {
    for (const update of updates) decode(update);
  });
  const bytes = updates.reduce((sum, update) => sum + update.length, 0);
  return { bytes: bytes / ticks, encodeUs: encodeUs / ticks, decodeUs: decodeUs / ticks };
}
