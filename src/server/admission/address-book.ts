import type { Limits } from "../../protocol/limits.ts";
import { TokenBucket } from "../../protocol/token-bucket.ts";

/** By then a quiet address's bucket is full again, so forgetting it changes nothing. */
const FORGET_MS = 60_000;

interface Account {
  connections: number;
  usedAtMs: number;
  readonly newRooms: TokenBucket;
}

/** What each network address is using. */
export class AddressBook {
  readonly #limits: Limits;
  readonly #accounts = new Map<string, Account>();
  #sweptAtMs = 0;

  constructor(limits: Limits) {
    this.#limits = limits;
  }

  /** Counts a connection, unless the address has too many. */
  connect(address: string, nowMs: number): boolean {
    const account = this.#accountOf(address, nowMs);
    if (account.connections >= this.#limits.connectionsPerAddress) return false;
    account.connections++;
    return true;
  }

  disconnect(address: string, nowMs: number): void {
    this.#accountOf(address, nowMs).connections--;
  }

  /** Counts a new room, unless the address has made too many of late. */
  makeRoom(address: string, nowMs: number): boolean {
    return this.#accountOf(address, nowMs).newRooms.take(1, nowMs);
  }

  #accountOf(address: string, nowMs: number): Account {
    if (nowMs - this.#sweptAtMs > FORGET_MS) {
      this.#sweptAtMs = nowMs;
      for (const [other, { connections, usedAtMs }] of this.#accounts) {
        if (connections === 0 && nowMs - usedAtMs > FORGET_MS) this.#accounts.delete(other);
      }
    }
    const perMinute = this.#limits.newRoomsPerAddressPerMinute;
    const account = this.#accounts.get(address) ?? {
      connections: 0,
      usedAtMs: nowMs,
      newRooms: new TokenBucket(perMinute / 60, perMinute, nowMs),
    };
    account.usedAtMs = nowMs;
    this.#accounts.set(address, account);
    return account;
  }
}
