import type { Limits } from "../../core/protocol/limits.ts";
import { TokenBucket } from "../../core/protocol/token-bucket.ts";
import { printable } from "../logger.ts";
import { PROXY_ADVICE } from "./client-address.ts";

const SWEEP_MS = 60_000;
/** Each limit that is a rate, and the seconds that it counts over. */
const RATES = {
  newRoomsPerAddressPerMinute: 60,
  newRoomsPerAddressPerDay: 86_400,
  wrongCodesPerAddressPerMinute: 60,
  overrunsPerAddressPerMinute: 60,
};
type Rate = keyof typeof RATES;

interface Account {
  connections: number;
  readonly buckets: Partial<Record<Rate, TokenBucket>>;
}

/** What each network address is using. */
export class AddressLimiter {
  readonly #limits: Limits;
  readonly #accounts = new Map<string, Account>();
  readonly #warn: (context: string, message: string) => void;
  readonly #networkOf: (address: string) => string;
  #sweptAtMs = 0;

  constructor(
    limits: Limits,
    warn: (context: string, message: string) => void,
    networkOf = (address: string) => address,
  ) {
    this.#networkOf = networkOf;
    this.#limits = limits;
    this.#warn = warn;
  }

  /** Counts a connection, unless the address has too many. */
  connect(address: string, nowMs: number): boolean {
    const account = this.#accountOf(address, nowMs);
    if (account.connections >= this.#limits.connectionsPerAddress)
      return this.#refuse(address, "connectionsPerAddress");
    account.connections++;
    return true;
  }

  disconnect(address: string, nowMs: number): void {
    this.#accountOf(address, nowMs).connections--;
  }

  /** Counts a new room, or names the limit that the address has reached. */
  makeRoom(address: string, nowMs: number): Rate | undefined {
    const rates = ["newRoomsPerAddressPerMinute", "newRoomsPerAddressPerDay"] as const;
    const reached = rates.find((rate) => !this.#take(address, rate, 0, nowMs));
    if (!reached) for (const rate of rates) this.#take(address, rate, 1, nowMs);
    return reached;
  }

  /** Counts a wrong code. Says whether the address may learn the answer: past its limit, not even a right one. */
  tryCode(address: string, isRight: boolean, nowMs: number): boolean {
    return this.#take(address, "wrongCodesPerAddressPerMinute", isRight ? 0 : 1, nowMs);
  }

  countOverrun(address: string, nowMs: number): void {
    this.#take(address, "overrunsPerAddressPerMinute", 1, nowMs);
  }

  maySeatGuest(address: string, nowMs: number): boolean {
    return this.#take(address, "overrunsPerAddressPerMinute", 0, nowMs);
  }

  #take(address: string, rate: Rate, tokens: number, nowMs: number): boolean {
    const { buckets } = this.#accountOf(address, nowMs);
    buckets[rate] ??= new TokenBucket(this.#limits[rate] / RATES[rate], this.#limits[rate], nowMs);
    return buckets[rate].take(tokens, nowMs) || this.#refuse(address, rate);
  }

  #refuse(address: string, limit: keyof Limits): false {
    const hint =
      this.#accounts.size === 1 ? ` Every player seems to come from this one address. ${PROXY_ADVICE}` : "";
    this.#warn(printable(address.slice(0, 64)), `An address has reached limits.${limit}.${hint}`);
    return false;
  }

  #accountOf(address: string, nowMs: number): Account {
    if (nowMs - this.#sweptAtMs > SWEEP_MS) {
      this.#sweptAtMs = nowMs;
      for (const [other, { connections, buckets }] of this.#accounts) {
        if (connections === 0 && Object.values(buckets).every((bucket) => bucket.isFull(nowMs)))
          this.#accounts.delete(other);
      }
    }
    const network = this.#networkOf(address);
    const account = this.#accounts.get(network) ?? { connections: 0, buckets: {} };
    this.#accounts.set(network, account);
    return account;
  }
}
