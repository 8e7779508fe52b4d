import { messageOf, TickworkError } from "../../core/errors.ts";
import { type ClientMessage, encodeClientMessage, type Hello } from "../../core/protocol/client-message.ts";
import { QUIET_FOLLOWING_MS, SILENCE_MS } from "../../core/protocol/limits.ts";
import { isTemporary, Refusal, type RefusalCode } from "../../core/protocol/refusal.ts";
import { type ServerPacket, ServerPacketReader } from "../../core/protocol/server-packet.ts";
import type { ClientStats, Token } from "../client.ts";
import type { Platform, Socket } from "../platform.ts";
import { EndpointSelector } from "./endpoint-selector.ts";

const CHECK_MS = 1000;
const SECOND_LOOK_MS = 50;
/** A server that has never answered is given up after this many tries. */
const FIRST_ATTEMPTS = 3;
/** One that has answered, but is busy or between owners, is given this long. */
const FIRST_PATIENCE_MS = 10_000;
/** Tries come often while the grace time may still be running, and then less so. */
const EAGER_RETRIES = 40;

export interface ConnectionOwner {
  readonly token: Token | undefined;
  hello(attempt: number): Omit<Hello, "token">;
  /** The tick through which it has every event. */
  eventsThrough(): number;
  /** How many ticks a correction would run again. The server only charts it. */
  depthTicks(): number;
  receive(packet: ServerPacket): void;
  /** The link is down, and another is on its way. */
  interrupted(error: TickworkError | undefined): void;
  /** There will be no other. */
  failed(error: TickworkError): void;
}

/** Keeps one link to the server up: dials, answers pings, notices silence, and tries again. */
export class Connection {
  rttMs = 0;
  /** The server's last word of its wall clock, less the time here when that came. */
  #dateOffsetMs: number | undefined;
  /** What the game announced as it ended. */
  result: unknown;
  readonly endpoints = new EndpointSelector();

  readonly #platform: Platform;
  readonly #owner: ConnectionOwner;
  #socket: Socket | undefined;
  #phase: "waiting" | "dialling" | "greeting" | "welcomed" | "parted" | "ended" = "waiting";
  #cancelTimer: (() => void) | undefined;
  #bytesIn = 0;
  #bytesOut = 0;
  #attempts = 0;
  #failures = 0;
  #wasWelcomed = false;
  #patientUntilMs: number | undefined;
  #heardAtMs = 0;
  #watchedAtMs = 0;
  /** From dialling until the link opened. Unlike the wait for a welcome, it holds none of the server's own delays. */
  #openingMs = 0;
  #silenceMs = SILENCE_MS;
  #sentAtMs = 0;

  constructor(platform: Platform, owner: ConnectionOwner) {
    this.#platform = platform;
    this.#owner = owner;
  }

  serverNow(): number {
    return this.#dateOffsetMs === undefined
      ? Date.now()
      : this.#platform.now() + this.#dateOffsetMs + this.rttMs / 2;
  }

  get isWelcomed(): boolean {
    return this.#phase === "welcomed";
  }

  /** What has crossed the wire, a datagram channel's copies and acks included, and by what. */
  get traffic(): Pick<ClientStats, "bytesIn" | "bytesOut" | "transport"> {
    const channel = this.#socket?.channel;
    return {
      bytesIn: this.#bytesIn + (channel?.extraBytesIn ?? 0),
      bytesOut: this.#bytesOut + (channel?.extraBytesOut ?? 0),
      transport: this.#platform.transport(channel?.isUp ?? false),
    };
  }

  /** Dials now, if it is between links. */
  dial(): void {
    if (this.#phase !== "waiting") return;
    this.#phase = "dialling";
    const { token } = this.#owner;
    if (typeof token === "function") void this.#openWithFresh(token);
    else this.#open(token);
  }

  send(message: ClientMessage): void {
    if (this.#phase !== "greeting" && this.#phase !== "welcomed") return;
    const packet = encodeClientMessage(message);
    this.#bytesOut += packet.length;
    this.#sentAtMs = this.#platform.now();
    this.#socket?.send(packet);
    if (message.kind === "leave") this.#phase = "parted";
  }

  end(): void {
    this.#hangUp();
    this.#phase = "ended";
  }

  /** The token comes first, as the server does not wait long for a hello. */
  async #openWithFresh(ask: Exclude<Token, string>): Promise<void> {
    try {
      // Never at once, so that `connect` is listening by the time it throws.
      const token = await Promise.resolve().then(ask);
      if (this.#phase === "dialling") this.#open(token);
    } catch (cause) {
      // Whatever dropped a player's link has most likely cut off its source of tokens too, so it tries again.
      const error = new TickworkError("token-failed", `\`token\` threw: ${messageOf(cause)}`, { cause });
      if (this.#phase === "dialling") this.#lose(this.#wasWelcomed ? undefined : error);
    }
  }

  #open(token: string | undefined): void {
    this.#heardAtMs = this.#platform.now();
    const reader = new ServerPacketReader();
    this.#socket = this.#platform.dial(
      {
        opened: () => {
          this.#phase = "greeting";
          this.#openingMs = this.#platform.now() - this.#heardAtMs;
          this.#heardAtMs = this.#platform.now();
          const hello = { ...this.#owner.hello(this.#attempts++), token };
          this.send({ kind: "hello", hello: this.endpoints.amend(hello) });
        },
        receive: (bytes) => this.#receive(reader, bytes),
        closed: (error) => this.#lose(error),
      },
      this.endpoints.url,
    );
    this.#watch();
  }

  #receive(reader: ServerPacketReader, bytes: Uint8Array): void {
    this.#bytesIn += bytes.length;
    this.#heardAtMs = this.#platform.now();
    if (this.#heardAtMs - this.#watchedAtMs >= CHECK_MS) this.#watch();
    try {
      const packet = reader.read(bytes);
      if (packet) this.#handle(packet);
      else if (this.#heardAtMs - this.#sentAtMs > CHECK_MS) {
        this.send({ kind: "alive", eventsThrough: this.#owner.eventsThrough() });
      }
    } catch (cause) {
      const message = `${this.#platform.address} sent what this client cannot read. ${messageOf(cause)}`;
      this.#fail(new TickworkError("malformed", message, { cause }));
    }
  }

  #handle(packet: ServerPacket): void {
    const { control, pingRttMs, update } = packet;
    const isQuiet = update?.kind === "step" && update.isQuiet;
    if (update || control) this.#silenceMs = SILENCE_MS + (isQuiet ? QUIET_FOLLOWING_MS : 0);
    if (control?.refusal) {
      const { code, message, retryAfterMs, nodes, result } = control.refusal;
      this.result = result;
      if (nodes) this.endpoints.learn(nodes);
      if (code === "unavailable") this.#patientUntilMs ??= this.#heardAtMs + FIRST_PATIENCE_MS;
      this.#lose(new Refusal(code as RefusalCode, message, retryAfterMs));
      return;
    }
    if (control?.nodes) this.endpoints.learn(control.nodes);
    if (control?.redirect) {
      this.#patientUntilMs ??= this.#heardAtMs + FIRST_PATIENCE_MS;
      if (control.redirect.moved) this.#owner.receive(packet);
      if (this.#phase === "ended") return;
      if (!this.endpoints.follow(control.redirect)) {
        this.#lose(undefined);
        return;
      }
      this.#hangUp();
      this.dial();
      return;
    }
    if (control?.waiting) {
      // However long it has waited, it has time to find another node if this one falls silent.
      this.#patientUntilMs = this.#heardAtMs + SILENCE_MS + FIRST_PATIENCE_MS;
      this.#failures = 0;
      this.endpoints.learn(control.waiting.nodes);
      this.send({ kind: "pong", eventsThrough: -1 });
      this.#owner.receive(packet);
      return;
    }
    // The server says 0 until it has measured a round trip; the handshake's own time stands in.
    if (pingRttMs) this.rttMs = pingRttMs;
    else if (this.rttMs === 0)
      this.rttMs = Math.max(1, Math.round(Math.min(this.#openingMs, this.#heardAtMs - this.#sentAtMs)));
    if (pingRttMs !== undefined)
      this.send({
        kind: "pong",
        eventsThrough: this.#owner.eventsThrough(),
        depthTicks: this.#owner.depthTicks(),
      });
    if (control?.dateMs) this.#dateOffsetMs = control.dateMs - this.#heardAtMs;
    if (control?.welcome) {
      this.#phase = "welcomed";
      this.#wasWelcomed = true;
      this.#failures = 0;
      this.endpoints.arrive(control.welcome);
    }
    this.#owner.receive(packet);
  }

  /**
   * Gives up a link that has fallen silent. The timer is set from packets and not from itself, since a hidden tab
   * lets a chain of timers fire only once a minute.
   */
  #watch(): void {
    const isSilent = (): boolean => this.#platform.now() - this.#heardAtMs >= this.#silenceMs - 1;
    this.#watchedAtMs = this.#platform.now();
    const isOverdue = this.#watchedAtMs - this.#heardAtMs >= SILENCE_MS - 1;
    this.#setTimer(this.#heardAtMs + (isOverdue ? this.#silenceMs : SILENCE_MS) - this.#watchedAtMs, () => {
      // After this thread was blocked, packets may be waiting right behind the timer.
      if (isSilent())
        this.#setTimer(SECOND_LOOK_MS, () => (isSilent() ? this.#lose(undefined) : this.#watch()));
      else this.#watch();
    });
  }

  #lose(refusal: TickworkError | undefined): void {
    const failures = this.#failures++;
    const retryAfterMs = refusal instanceof Refusal ? refusal.retryAfterMs : undefined;
    // A page that was reloaded is told "too-slow" for what the one before it missed.
    const mayReturn = this.#wasWelcomed || refusal?.code === "too-slow";
    const isFinal = refusal && retryAfterMs === undefined && !(mayReturn && isTemporary(refusal.code));
    const isPatient =
      this.#wasWelcomed ||
      this.#failures < FIRST_ATTEMPTS ||
      this.#platform.now() < (this.#patientUntilMs ?? 0);
    if (isFinal || !isPatient) {
      const message = `No Tickwork server answered at ${this.#platform.address}. Check the address, and that the server is running.`;
      this.#fail(refusal ?? new TickworkError("unreachable", message));
      return;
    }
    this.#hangUp();
    this.endpoints.moveOn();
    const backoffMs = failures > EAGER_RETRIES ? 5000 : Math.min(500, 50 * failures);
    // Jitter, so that a whole server's players do not come back at one instant.
    const jitter = 0.5 + this.#platform.random() / 2;
    this.#setTimer(jitter * Math.max(backoffMs, 2 * (retryAfterMs ?? 0)), () => this.dial());
    this.#owner.interrupted(refusal);
  }

  #fail(error: TickworkError): void {
    this.end();
    this.#owner.failed(error);
  }

  #hangUp(): void {
    this.#cancelTimer?.();
    this.#socket?.close();
    ({ bytesIn: this.#bytesIn, bytesOut: this.#bytesOut } = this.traffic);
    this.#socket = undefined;
    this.#phase = "waiting";
  }

  #setTimer(delayMs: number, run: () => void): void {
    this.#cancelTimer?.();
    this.#cancelTimer = this.#platform.setTimer(delayMs, run);
  }
}
