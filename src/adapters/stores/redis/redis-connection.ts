import { isIP } from "node:net";
import { Redis } from "ioredis";
import { messageOf, TickworkError } from "../../../core/errors.ts";
import { StoreFullError } from "../../../runtime/store.ts";
import { STORE_SCRIPT } from "./redis-script.ts";

const TIMEOUT_MS = 2000;
const CONNECT_TIMEOUT_MS = 5000;
const RECONNECT_MS = 200;

type Scripted = Redis & { tickworkBuffer(...parameters: (string | Buffer | Buffer[])[]): Promise<unknown> };

/** The way to the store's script on whichever Redis is the primary. */
export class RedisConnection {
  readonly #redis: Scripted;
  readonly #url: URL;
  #lastError: unknown;

  constructor(address: string) {
    if (!/^rediss?:\/\/[^/]*(\/\d*)?(\?|$)/.test(address) || !URL.canParse(address))
      throw new TickworkError(
        "bad-config",
        "The Redis address must be a URL, such as redis://127.0.0.1:6379.",
      );
    this.#url = new URL(address);
    const { protocol, hostname } = this.#url;
    const isNamed = !hostname.startsWith("[") && !isIP(hostname);
    this.#redis = new Redis(address, {
      lazyConnect: true,
      // A call fails at once while Redis is away. The caller knows what is safe to try again.
      enableOfflineQueue: false,
      autoResendUnfulfilledCommands: false,
      maxRetriesPerRequest: 0,
      commandTimeout: TIMEOUT_MS,
      connectTimeout: CONNECT_TIMEOUT_MS,
      retryStrategy: () => RECONNECT_MS,
      // After a failover the old primary is silent or a replica, and only a new connection finds the new one.
      socketTimeout: TIMEOUT_MS,
      reconnectOnError: ({ message }) => /READONLY|MASTERDOWN/.test(message),
      // Hosts that share an address are told apart by this, and Node does not send it unasked.
      tls: protocol === "rediss:" && isNamed ? { servername: hostname } : undefined,
    }) as Scripted;
    this.#redis.defineCommand("tickwork", { lua: STORE_SCRIPT, numberOfKeys: 0 });
    // A connection's first error is the cause of its others.
    let hasFailed = false;
    this.#redis.on("connecting", () => {
      hasFailed = false;
    });
    this.#redis.on("error", (error: Error & { command?: { name: string } }) => {
      if (error.command?.name === "select") {
        this.#lastError = `it has no database ${this.#redis.options.db} (${error.message}). Take the number off the address`;
        // ioredis would go on in database 0.
        this.#redis.disconnect(true);
      } else if (!hasFailed) this.#lastError = error;
      hasFailed = true;
    });
  }

  /** Throws, and closes, unless this Redis would keep what it is given. */
  async open(): Promise<void> {
    const refusal = await this.#redis
      .connect()
      .then(() => this.#redis.info())
      .then(
        (info) => this.#refusalOf(info),
        (error) => this.#failed(error),
      );
    if (!refusal) return;
    this.close();
    throw refusal;
  }

  async ask<Reply>(operation: string, request: object, payloads: Buffer[] = []): Promise<Reply> {
    try {
      return (await this.#redis.tickworkBuffer(operation, JSON.stringify(request), payloads)) as Reply;
    } catch (error) {
      throw this.#failed(error);
    }
  }

  close(): void {
    this.#redis.disconnect();
  }

  #refusalOf(info: string): TickworkError | undefined {
    if (info.includes("role:slave")) return this.#error("is a replica. Give the primary's address");
    if (info.includes("maxmemory_policy:allkeys"))
      return this.#error("may evict rooms when it is full. Set its maxmemory-policy to noeviction");
    if (/aof_enabled:1|connected_slaves:[1-9]/.test(info) || this.#url.searchParams.get("durable") === "true")
      return undefined;
    return this.#error(
      "has no append-only file and no replica, so a restart would lose rooms. Start it with --appendonly yes, or give it a replica. If its provider keeps it safe in another way, add ?durable=true to its address",
    );
  }

  #failed(error: unknown): TickworkError {
    // Without a connection, the call's own error only says so; the connection's says why.
    const cause =
      this.#redis.status === "ready" && this.#redis.stream.writable ? error : (this.#lastError ?? error);
    // A place in the script and the names of ioredis's options are of no use to an operator.
    const message = messageOf(cause)
      .replace(/\.? script: \w+, on @user_script.*/, "")
      .replace(/^Stream isn't writeable.*/, "the connection was closed");
    if (/^(NOAUTH|WRONGPASS)\b/.test(message))
      return this.#error(
        "did not accept the password. Give it in the address, as in redis://:password@host",
        cause,
      );
    const failure = this.#error(`failed: ${message}`, cause);
    return /\bOOM\b/.test(message) ? new StoreFullError(failure.message, { cause }) : failure;
  }

  /** It names the host alone, since the URL may hold a password. */
  #error(what: string, cause?: unknown): TickworkError {
    return new TickworkError("store-failed", `Redis at ${this.#url.host} ${what}.`, { cause });
  }
}
