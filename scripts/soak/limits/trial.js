import assert from "node:assert/strict";
import { connect } from "../../../dist/client/index.js";
import { BareLink } from "../bare-link.js";
import { until } from "../until.js";

/** How long a refusal may take. */
export const QUICK_MS = 1000;

export const range = (length) => Array.from({ length }, (_, index) => index);

/** What one case has to work with: a server, a room of its own, and links that are closed after it. */
export class Trial {
  #closers = [];
  #log = [];

  constructor(server, room) {
    this.server = server;
    this.room = room;
  }

  async open(options) {
    const link = await BareLink.open(this.server.url, options);
    this.#closers.push(() => link.close());
    return link;
  }

  /** A bare link that has been let in. */
  async join(hello, options) {
    const link = await this.open(options);
    assert.equal(await link.greet({ room: this.room, ...hello }), "welcome");
    return link;
  }

  /** Checks that a hello is refused with this code, at once. */
  async turnedAway(code, hello, options) {
    const link = await this.open(options);
    void link.greet({ room: this.room, ...hello });
    await this.refused(link, code);
  }

  async refused(link, code, withinMs = QUICK_MS) {
    await until(() => !link.isOpen, `"${code}" comes`, withinMs);
    assert.equal(link.status, code);
  }

  /** Checks that a bare link's events have come back, all of them and in order, and that it is still in. */
  async echoed(link, numbers) {
    const echoes = () => link.events.flatMap(([from, n]) => (from === link.welcome.id ? [n] : []));
    await until(() => echoes().length >= numbers.length || !link.isOpen, "the events come back");
    assert.deepEqual([link.status, echoes()], ["welcome", numbers]);
  }

  /** A real client. Its `order` resolves once the room has carried one out. */
  async connect(options) {
    const client = await connect(this.server.url, { room: this.room, transport: "websocket", ...options });
    this.#closers.push(client.leave);
    const done = new Set();
    client.on("event", ([from, n]) => from === client.id && done.add(n));
    let orders = 0;
    const order = async (fields) => {
      const n = orders++;
      client.sendEvent({ ...fields, n });
      await until(() => done.has(n) || client.status !== "connected", `${JSON.stringify(fields)} is done`);
      assert.equal(client.status, "connected", client.error?.message);
    };
    return { client, order };
  }

  /** What the server has logged since the case began. */
  async readLog() {
    this.#log.push(...(await this.server.call("takeLog")));
    return this.#log;
  }

  async logged(pattern, withinMs = QUICK_MS) {
    const isLogged = async () => (await this.readLog()).some((line) => pattern.test(line));
    await until(isLogged, `the log says ${pattern}`, withinMs);
  }

  close() {
    for (const close of this.#closers) close();
  }
}
