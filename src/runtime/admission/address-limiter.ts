import ipaddr from "ipaddr.js";
import type { Limits } from "../../core/protocol/limits.ts";
import { TokenBucket } from "../../core/protocol/token-bucket.ts";
import { printable } from "../logger.ts";
import { PROXY_ADVICE } from "./client-address.ts";

/** By then a quiet address's bucket is full again, so forgetting it changes nothing. */
const FORGET_MS = 60_000;

interface Account {
  connections: number;
  usedAtMs: number;
  readonly newRooms: TokenBucket;
  readonly wrongCodes: TokenBucket;
}

/** What each network address is using. */
export class AddressLimiter {
  readonly #limits: Limits;
  readonly #accounts = new Map<string, Account>();
  readonly #warn: (context: string, message: string) => void;
  #sweptAtMs = 0;

  constructor(limits: Limits, warn: (context: string, message: string) => void) {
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

  /** Counts a new room, unless the address has made too many of late. */
  makeRoom(address: string, nowMs: number): boolean {
    return (
      this.#accountOf(address, nowMs).newRooms.take(1, nowMs) ||
      this.#refuse(address, "newRoomsPerAddressPerMinute")
    );
  }

  /** Counts a wrong code. Says whether the address may learn the answer: past its limit, not even a right one. */
  tryCode(address: string, isRight: boolean, nowMs: number): boolean {
    return (
      this.#accountOf(address, nowMs).wrongCodes.take(isRight ? 0 : 1, nowMs) ||
      this.#refuse(address, "wrongCodesPerAddressPerMinute")
    );
  }

  #refuse(address: string, limit: keyof Limits): false {
    const hint =
      this.#accounts.size === 1 ? ` Every player seems to come from this one address. ${PROXY_ADVICE}` : "";
    this.#warn(printable(address.slice(0, 64)), `An address has reached limits.${limit}.${hint}`);
    return false;
  }

  #accountOf(address: string, nowMs: number): Account {
    if (nowMs - this.#sweptAtMs > FORGET_MS) {
      this.#sweptAtMs = nowMs;
      for (const [other, { connections, usedAtMs }] of this.#accounts) {
        if (connections === 0 && nowMs - usedAtMs > FORGET_MS) this.#accounts.delete(other);
      }
    }
    const bucket = (perMinute: number): TokenBucket => new TokenBucket(perMinute / 60, perMinute, nowMs);
    const network = networkOf(address);
    const account = this.#accounts.get(network) ?? {
      connections: 0,
      usedAtMs: nowMs,
      newRooms: bucket(this.#limits.newRoomsPerAddressPerMinute),
      wrongCodes: bucket(this.#limits.wrongCodesPerAddressPerMinute),
    };
    account.usedAtMs = nowMs;
    this.#accounts.set(network, account);
    return account;
  }
}

/** One IPv6 subscriber has a whole /64 to choose from, so that counts as one address. */
function networkOf(address: string): string {
  if (!ipaddr.IPv6.isValid(address)) return address;
  // An IPv4 client of a dual-stack socket is written as an IPv6 address.
  const parsed = ipaddr.process(address);
  return parsed instanceof ipaddr.IPv6 ? parsed.parts.slice(0, 4).join(":") : String(parsed);
}
