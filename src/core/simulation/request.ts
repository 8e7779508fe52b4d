import { TickworkError } from "../errors.ts";
import { Hasher } from "../math/hash.ts";
import { KeyedRandom } from "../math/keyed-random.ts";
import { wholeJson } from "./event-json.ts";
import { type Emitted, SERVER_ID } from "./frame.ts";
import type { Seed } from "./game.ts";

/** The `name` of the reply to a transfer that failed. */
export const TRANSFER = "transfer";
const MOST_A_TICK = 1024;
const MAX_NAME_LENGTH = 64;
/** No game runs this tick, so its draws tell nothing of a game's. */
const TAG_TICK = -2;

export interface TransferOptions<Data = unknown> {
  /** The other room's key. The room is made if there is none. */
  readonly key: string;
  /** Default: this room's. */
  readonly game?: string;
  /** What the other room gets as `join.transfer`. */
  readonly data?: Data;
}

/** An effect that a reply may follow. With a `peer`, an id or a world's slot, `data` is its `TransferOptions`. */
export interface RequestEffect {
  readonly kind: "request";
  readonly id: string;
  readonly name: string;
  readonly data: unknown;
  readonly peer?: string | number;
}

type Replace = (value: object) => unknown;

/**
 * Makes one room's requests. An id is the room's tag, the tick, the count within it, and a hash of what is asked. So it
 * is the same when the tick is run again, and no other request has it, in this room or any other.
 */
export class RequestMaker {
  readonly #seed: Seed;
  #tag: string | undefined;
  #tick = 0;
  #count = 0;

  constructor(seed: Seed) {
    this.#seed = seed;
  }

  beginTick(tick: number): void {
    this.#tick = tick;
    this.#count = 0;
  }

  request(name: string, data: unknown, replace?: Replace): [id: string, effect: Emitted] {
    if (typeof name !== "string" || name.length > MAX_NAME_LENGTH || name === TRANSFER)
      throw badRequest(
        `request needs the name of one of the config's \`requests\` first, and not "${TRANSFER}".`,
      );
    return this.#make(`"name":${JSON.stringify(name)},"data":${wholeJson(data, "request", replace)}`);
  }

  transfer(peer: string | number, to: TransferOptions, replace?: Replace): [id: string, effect: Emitted] {
    const { key, game, data } = Object(to) as TransferOptions;
    const isPlayer = typeof peer === "string" || Number.isInteger(peer);
    if (!isPlayer || typeof key !== "string" || typeof (game ?? "") !== "string")
      throw badRequest("transfer needs a player, and { key } with the other room's key as text.");
    const json = wholeJson({ key, game, data }, "transfer", replace);
    return this.#make(`"name":"${TRANSFER}","peer":${JSON.stringify(peer)},"data":${json}`);
  }

  #make(fields: string): [string, Emitted] {
    if (this.#count === MOST_A_TICK)
      throw badRequest(`A tick may make ${MOST_A_TICK} requests and transfers. Put several things in one.`);
    const hash = new Hasher().string(fields).digest().toString(36);
    const id = `${this.#drawTag()}-${this.#tick}-${this.#count++}-${hash}`;
    return [id, { to: SERVER_ID, json: `{"kind":"request","id":"${id}",${fields}}` }];
  }

  #drawTag(): string {
    if (this.#tag !== undefined) return this.#tag;
    const random = new KeyedRandom(this.#seed);
    random.seek(TAG_TICK);
    const draw = (): string => (Math.floor(random.next() * 2 ** 48) + 2 ** 48).toString(16).slice(1);
    this.#tag = draw() + draw();
    return this.#tag;
  }
}

/** A request's id as a world has it: a `uint32` that is never 0, and comes round again only after four million ticks. */
export function requestNumber(id: string): number {
  const [, tick, count] = id.split("-").map(Number);
  return ((tick * MOST_A_TICK + count) % 0xffff_ffff) + 1;
}

function badRequest(message: string): TickworkError {
  return new TickworkError("bad-emit", message);
}
