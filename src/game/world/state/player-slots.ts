import { TickworkError } from "../../../core/errors.ts";
import { KeyedRandom } from "../../../core/math/keyed-random.ts";
import type { Memory } from "../memory/memory.ts";
import { PLAYER_ID_BYTES } from "../schema/schema.ts";

const ID_WORDS = PLAYER_ID_BYTES / 4;
const MOST_CACHED_IDS = 1024;

interface KnownPlayer {
  readonly digest: readonly number[];
  /** Where the player was last found; a rollback may have moved it since. */
  likelySlot: number;
}

/** Who holds which slot. The answer lies in the buffer, so rollbacks and saves cover it. */
export class PlayerSlots {
  readonly #memory: Memory;
  readonly #taken: Uint8Array;
  readonly #firstWord: number;
  readonly #known = new Map<string, KnownPlayer>();

  constructor(memory: Memory) {
    const { slotTaken, slotPlayer } = memory.layout;
    this.#memory = memory;
    this.#taken = memory.view(slotTaken) as Uint8Array;
    this.#firstWord = slotPlayer.byteOffset >> 2;
  }

  /** The slot that a player holds. */
  slotOf(id: string): number | undefined {
    const slot = this.#lastSlotOf(this.#player(id));
    return slot >= 0 && this.#taken[slot] === 1 ? slot : undefined;
  }

  /** Seats a player: in its old slot, as it left it, if nobody has taken that since; else in the lowest free one, zeroed. */
  join(id: string): number {
    const player = this.#player(id);
    let slot = this.#lastSlotOf(player);
    if (slot < 0) {
      slot = this.#taken.indexOf(0);
      if (slot < 0) {
        throw new TickworkError(
          "room-full",
          `All ${this.#taken.length} slots are taken. Raise \`maxPlayers\`.`,
        );
      }
      const memory = this.#memory;
      memory.words.set(player.digest, this.#firstWord + slot * ID_WORDS);
      for (const { rows } of memory.layout.playerResources) rows.zero(memory, memory.words, slot);
    }
    this.#taken[slot] = 1;
    return slot;
  }

  /** Frees a slot. Its resources stay, for systems that handle the leave and for the player's return. */
  leave(slot: number): void {
    this.#taken[slot] = 0;
  }

  /** The 16 bytes that stand for an id, in any room. */
  playerId(id: string): Uint8Array {
    return new Uint8Array(Int32Array.from(this.#player(id).digest).buffer);
  }

  #player(id: string): KnownPlayer {
    let player = this.#known.get(id);
    if (player === undefined) {
      if (this.#known.size === MOST_CACHED_IDS) this.#known.clear();
      player = { digest: digestOf(id), likelySlot: 0 };
      this.#known.set(id, player);
    }
    return player;
  }

  #lastSlotOf(player: KnownPlayer): number {
    if (this.#isIn(player, player.likelySlot)) return player.likelySlot;
    for (let slot = 0; slot < this.#taken.length; slot++) {
      if (!this.#isIn(player, slot)) continue;
      player.likelySlot = slot;
      return slot;
    }
    return -1;
  }

  #isIn({ digest }: KnownPlayer, slot: number): boolean {
    const first = this.#firstWord + slot * ID_WORDS;
    for (let word = 0; word < ID_WORDS; word++)
      if (this.#memory.words[first + word] !== digest[word]) return false;
    return true;
  }
}

/**
 * Players may choose their ids, so an ordinary hash would let one craft another's digest. This chains
 * the keyed generator instead: each output is the key under which the next three characters are drawn.
 */
function digestOf(id: string): number[] {
  const digest = new Int32Array(ID_WORDS);
  const absorb = (number: number): void => {
    const random = new KeyedRandom(new Uint8Array(digest.buffer));
    random.seek(number);
    for (let word = 0; word < ID_WORDS; word++) digest[word] = random.next() * 0x1_0000_0000;
  };
  const unit = (at: number): number => id.charCodeAt(at) || 0;
  absorb(id.length);
  for (let at = 0; at < id.length; at += 3)
    absorb((unit(at) * 0x10000 + unit(at + 1)) * 0x10000 + unit(at + 2));
  return Array.from(digest);
}
