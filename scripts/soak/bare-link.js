import { randomUUID } from "node:crypto";
import { WebSocket } from "ws";
import { realClock } from "../../dist/adapters/node/real-clock.js";
import { dialServer } from "../../dist/client/transport/dual-socket.js";
import { encodeClientMessage } from "../../dist/core/protocol/client-message.js";
import { POSITION } from "../../dist/core/protocol/datagram/signals.js";
import { ServerPacketReader } from "../../dist/core/protocol/server-packet.js";

export const TRANSPORTS = ["websocket", "webtransport"];

/** A link that sends whatever it is told to, with none of a client's manners. By itself it only answers pings. */
export class BareLink {
  /** The game's events. */
  events = [];
  snapshots = 0;
  /** `"welcome"`, `"waiting"`, or the code of a refusal; `"closed"` for a link that ended without one. */
  status;
  welcome;
  hello;
  #socket;
  #isStalled = false;
  #onStatus;
  #reader = new ServerPacketReader();

  /** `address` is what a proxy would say of a WebSocket. */
  static async open(url, { transport = "websocket", address } = {}) {
    const link = new BareLink();
    await new Promise((opened, failed) => {
      const listener = {
        opened,
        receive: (bytes) => link.#receive(bytes),
        closed(error) {
          failed(error ?? new Error(`A ${transport} link did not open.`));
          if (link.isOpen) link.#become("closed");
        },
      };
      const endpoint = new URL("/tickwork", url);
      link.#socket =
        transport === "websocket"
          ? dialPausable(endpoint, address, listener)
          : dialServer(endpoint, transport, realClock, listener);
    });
    return link;
  }

  get isOpen() {
    return [undefined, "welcome", "waiting", "rooms"].includes(this.status);
  }

  /** Says hello, and resolves with the status that the answer brings. */
  async greet(fields) {
    const blank = { secret: randomUUID(), instance: "bare", attempt: 0, firstEvent: 0, eventsThrough: -1 };
    this.hello = { ...blank, ...fields };
    if (this.status) return this.status;
    this.send({ kind: "hello", hello: this.hello });
    return new Promise((resolve) => {
      this.#onStatus = resolve;
    });
  }

  send(message) {
    this.sendBytes(encodeClientMessage(message));
  }

  sendJson(kind, json) {
    this.send({ kind, tick: 0, json: Buffer.from(json) });
  }

  sendBytes(bytes) {
    this.#socket.send(bytes);
  }

  /** Reads nothing and acknowledges nothing. Only a WebSocket can go on afterwards. */
  stall() {
    this.#isStalled = true;
    this.#socket.lane?.close();
    this.#socket.pause?.();
  }

  resume() {
    this.#isStalled = false;
    this.#socket.resume();
  }

  /** Goes without a goodbye. */
  close() {
    this.#socket.close();
  }

  #receive(bytes) {
    const { control, pingRttMs, events = [], update } = this.#reader.read(bytes) ?? {};
    const isAsked = pingRttMs !== undefined || control?.waiting;
    if (isAsked && !this.#isStalled) this.send({ kind: "pong", eventsThrough: -1 });
    for (const { json } of events) this.events.push(JSON.parse(json));
    if (update?.kind === "snapshot") this.snapshots++;
    this.welcome ??= control?.welcome;
    const status = control?.refusal?.code ?? ["welcome", "waiting", "rooms"].find((name) => control?.[name]);
    if (status) this.#become(status);
  }

  #become(status) {
    this.status = status;
    this.#onStatus?.(status);
  }
}

function dialPausable(endpoint, address, { opened, receive, closed }) {
  const socket = new WebSocket(endpoint, { headers: address ? { "X-Forwarded-For": address } : {} });
  socket
    .on("open", opened)
    // Garbage may happen to be a signal about datagrams, and the answer to that is no packet.
    .on("message", (bytes) => bytes[0] < POSITION && receive(bytes))
    .on("error", closed)
    .on("close", () => closed());
  return {
    send: (bytes) => socket.send(bytes),
    close: () => socket.terminate(),
    pause: () => socket.pause(),
    resume: () => socket.resume(),
  };
}
