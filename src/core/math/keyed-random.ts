import { TickworkError } from "../errors.ts";

const SEED_BYTES = 16;
const BLOCK_WORDS = 16;
const NO_WORDS = new Int32Array(0);
/** "expand 32-byte k" */
const SIGMA = [0x61707865, 0x3320646e, 0x79622d32, 0x6b206574];
const DOUBLE_ROUNDS = 10;
const TWO_TO_32 = 0x1_0000_0000;
const TWO_TO_26 = 0x400_0000;
const TWO_TO_53 = 0x20_0000_0000_0000;

/**
 * Random numbers as a function of a secret seed, a tick and the index of the draw in that tick.
 * They are the ChaCha20 keystream for the key `seed ‖ seed`, a 64-bit block counter and the tick
 * as a 64-bit nonce, so draws that a player has seen say nothing of those to come.
 */
export class KeyedRandom {
  readonly #key: readonly number[];
  /** Both are made for the first draw, as many rooms never make one. */
  #input = NO_WORDS;
  #block = NO_WORDS;
  #tick = 0;
  #nextBlock = 0;
  #usedWords = BLOCK_WORDS;

  constructor(seed: Uint8Array) {
    if (seed.length !== SEED_BYTES) {
      throw new TickworkError("bad-seed", `A seed is ${SEED_BYTES} bytes, and this one is ${seed.length}.`);
    }
    this.#key = [0, 4, 8, 12].map(
      (at) => seed[at] | (seed[at + 1] << 8) | (seed[at + 2] << 16) | (seed[at + 3] << 24),
    );
  }

  /** Goes to the first draw of one of a tick's streams; tick -1 stands for `init`. No work is done until a draw. */
  seek(tick: number, stream = 0): void {
    this.#tick = tick;
    this.#nextBlock = stream * TWO_TO_32;
    this.#usedWords = BLOCK_WORDS;
  }

  /** The next draw of this tick: 53 random bits, in [0, 1). */
  next(): number {
    if (this.#usedWords === BLOCK_WORDS) this.#refill();
    const high = this.#block[this.#usedWords] >>> 5;
    const low = this.#block[this.#usedWords + 1] >>> 6;
    this.#usedWords += 2;
    return (high * TWO_TO_26 + low) / TWO_TO_53;
  }

  #refill(): void {
    if (this.#input === NO_WORDS) {
      this.#input = Int32Array.of(...SIGMA, ...this.#key, ...this.#key, 0, 0, 0, 0);
      this.#block = new Int32Array(BLOCK_WORDS);
    }
    const input = this.#input;
    const block = this.#block;
    input[12] = this.#nextBlock;
    input[13] = Math.floor(this.#nextBlock / TWO_TO_32);
    input[14] = this.#tick;
    input[15] = Math.floor(this.#tick / TWO_TO_32);
    for (let word = 0; word < BLOCK_WORDS; word++) block[word] = input[word];
    for (let round = 0; round < DOUBLE_ROUNDS; round++) {
      quarterRound(block, 0, 4, 8, 12);
      quarterRound(block, 1, 5, 9, 13);
      quarterRound(block, 2, 6, 10, 14);
      quarterRound(block, 3, 7, 11, 15);
      quarterRound(block, 0, 5, 10, 15);
      quarterRound(block, 1, 6, 11, 12);
      quarterRound(block, 2, 7, 8, 13);
      quarterRound(block, 3, 4, 9, 14);
    }
    for (let word = 0; word < BLOCK_WORDS; word++) block[word] += input[word];
    this.#nextBlock++;
    this.#usedWords = 0;
  }
}

function quarterRound(block: Int32Array, atA: number, atB: number, atC: number, atD: number): void {
  let a = block[atA];
  let b = block[atB];
  let c = block[atC];
  let d = block[atD];
  a = (a + b) | 0;
  d ^= a;
  d = (d << 16) | (d >>> 16);
  c = (c + d) | 0;
  b ^= c;
  b = (b << 12) | (b >>> 20);
  a = (a + b) | 0;
  d ^= a;
  d = (d << 8) | (d >>> 24);
  c = (c + d) | 0;
  b ^= c;
  block[atA] = a;
  block[atB] = (b << 7) | (b >>> 25);
  block[atC] = c;
  block[atD] = d;
}
