import type { Platform } from "../../client/platform.ts";
import { type News, Session } from "../../client/session/session.ts";
import { malformed } from "../../core/codec/byte-reader.ts";
import type { TickworkError } from "../../core/errors.ts";
import type { ClientMessage, FollowTarget } from "../../core/protocol/client-message.ts";
import { BURST_SECONDS, eventWindow, type SendLimits } from "../../core/protocol/limits.ts";
import type { Setup, TickEvent } from "../../core/protocol/server-packet.ts";
import { eventsTooFast, needsStateSync } from "../../host/refusals.ts";
import type { Clock } from "../clock.ts";
import { type RandomBytes, randomId } from "../random.ts";
import { EventIds } from "./event-ids.ts";
import { InnerLink, type Outside } from "./inner-link.ts";
import { JsonState } from "./json-state.ts";
import type { JsonClientMessage, JsonHello, JsonServerMessage } from "./messages.ts";

export interface JsonSessionPorts extends Pick<Outside, "accept" | "wake" | "whenHeard"> {
  readonly clock: Clock;
  readonly random: RandomBytes;
  readonly limits: SendLimits;
  bufferedBytes(): number;
  tell(message: JsonServerMessage): void;
  /** It is over: with an error, or because the player's leave is durable. */
  end(error?: TickworkError, result?: unknown): void;
}

/** Plays for a JSON client with the same `Session` that a page has, so moves, retries and receipts are written once. */
export class JsonSession {
  readonly #hello: JsonHello;
  readonly #ports: JsonSessionPorts;
  readonly #session: Session;
  readonly #state = new JsonState();
  #eventIds: EventIds;
  #link: InnerLink | undefined;
  #events: TickEvent[] = [];
  #news: JsonServerMessage[] = [];
  /** That of the last welcome. The session has another after a move, and whenever its content changes. */
  #toldSetup: Setup | undefined;
  /** `"asked"` until the room has the player, and `"done"` once the leave is durable. */
  #leave: "asked" | "sent" | "done" | undefined;
  #nextSeq: number;
  #ackedSeq: number;
  #isDropped = false;

  constructor(hello: JsonHello, ports: JsonSessionPorts) {
    const { type, seq = 0, sentTick, lastEventId, ...given } = hello;
    const isCounting = hello.instance !== undefined;
    this.#hello = hello;
    this.#ports = ports;
    this.#eventIds = new EventIds(lastEventId);
    this.#nextSeq = this.#ackedSeq = seq;
    const identity = {
      room: hello.find === undefined ? "main" : "",
      secret: randomId(ports.random),
      instance: randomId(ports.random),
      ...given,
      find: this.#isSearch ? hello.find : undefined,
      eventsThrough: this.#eventIds.eventsThrough,
      lineage: lastEventId !== undefined || (isCounting && hello.roomId) ? this.#eventIds.lineage : undefined,
    };
    const ignore = (): void => {};
    this.#session = new Session(this.#platform(), identity, {
      ...{
        configured: ignore,
        drain: ignore,
        stateChanged: ignore,
        settled: ignore,
        isDraining: () => false,
      },
      event: (phase, event) => phase === "confirmed" && this.#events.push(event),
      tell: (...news) => this.#hear(news),
      leftRoom: isCounting ? (settled) => this.#carryOver(settled) : undefined,
    });
    this.#session.outbox.resume({ limits: ports.limits, eventsReceived: seq }, ports.clock.now());
    this.#session.outbox.settle({ settled: seq, durable: seq });
    this.#session.connection.dial();
  }

  /** Whether the player has left, and the session is only handing over its last events. */
  get isLeaving(): boolean {
    return this.#session.status === "closed" && !this.#session.error;
  }

  get #isSearch(): boolean {
    return this.#hello.find !== undefined && this.#hello.roomId === undefined;
  }

  receive(message: JsonClientMessage): void {
    const session = this.#session;
    if (message.type === "hello") throw malformed("a second hello");
    if (session.status === "closed" || this.#leave) return;
    if (message.type === "leave") {
      this.#leave = "asked";
      this.#sendLeave();
      return;
    }
    if (message.type === "follow") {
      this.#follow(message.player);
      return;
    }
    session.drawnTick = message.seenTick && Math.min(message.seenTick, session.timeline?.tick ?? 0);
    if (message.type === "input")
      session.outbox.setInput(message.data, this.#ports.clock.now(), session.setup?.settings.tickRate ?? 60);
    else if (this.#isNext(message.seq)) this.#addEvent(message.data);
    session.wake();
  }

  /** Reads what the node has sent, and tells the client. */
  translate(): void {
    this.#link?.deliver();
    if (this.#isDropped) return;
    const { error, status, connection } = this.#session;
    this.#tellNews();
    if (error && status !== "stopped") this.#ports.end(error, connection.result);
    else if (this.#leave === "asked") this.#sendLeave();
    else if (this.#leave === "done") this.#ports.end();
  }

  #tellNews(): void {
    const session = this.#session;
    const { tell } = this.#ports;
    if (!session.movedFrom) this.#tellState();
    const { lineage } = session.connection.endpoints.known;
    for (const { tick, id, json } of this.#eventIds.name(this.#events.splice(0), lineage))
      tell({ type: "event", tick, id, data: JSON.parse(json) });
    for (const message of this.#news.splice(0)) tell(message);
    const durable = session.outbox.firstEvent;
    if (durable > this.#ackedSeq && this.#hello.instance !== undefined)
      tell({ type: "ack", seq: durable - 1 });
    this.#ackedSeq = durable;
  }

  /** Goes without a goodbye, so the player has the grace time to return. */
  drop(): void {
    this.#isDropped = true;
    this.#session.connection.end();
  }

  /** Has the game see a leave at once. */
  expel(): void {
    this.#session.connection.send({ kind: "leave" });
    this.drop();
  }

  #follow(player: FollowTarget): void {
    const { follows, connection } = this.#session;
    void follows.ask(player, connection).then((isGranted) => {
      this.#news.push({ type: "follow", player, isGranted });
      this.#ports.wake();
    });
  }

  #hear(news: News): void {
    if (news[0] === "status") this.#ports.wake();
    if (news[0] === "rejected") this.#news.push({ type: "rejected", data: news[1] });
    if (news[0] === "waiting") this.#news.push({ type: "waiting", ...news[1] });
    if (news[0] === "room") this.#eventIds = new EventIds();
  }

  /** A session that is still connecting would give up, and lose the events that came before. Only a search may do that. */
  #sendLeave(): void {
    if (this.#session.status === "connecting" && !this.#isSearch) return;
    this.#leave = "sent";
    void this.#session.leave().then(() => {
      this.#leave = "done";
      this.#ports.wake();
    });
  }

  /** The events wait in the server's memory, so there may be only as many as a room and a burst can account for. */
  #addEvent(data: unknown): void {
    const { outbox } = this.#session;
    const { limits } = this.#ports;
    const window = eventWindow(limits);
    if (
      this.#nextSeq - outbox.firstEvent > window.count + limits.messagesPerSecond * BURST_SECONDS ||
      outbox.queuedBytes > window.bytes + limits.bytesPerSecond * BURST_SECONDS
    )
      throw eventsTooFast();
    outbox.addEvent(data);
  }

  /**
   * What the old room did not take goes to the new one. A page rejects those events, but here an earlier socket may have
   * sent them on already, or may have lost the word that they were rejected.
   */
  #carryOver(settled: number | undefined): void {
    if (settled === undefined) this.#session.outbox.abandon();
    else this.#session.outbox.settle({ settled, durable: settled });
  }

  /** An event that a client sends again after a reconnect may be durable already. */
  #isNext(seq: number | undefined): boolean {
    const next = Math.max(this.#nextSeq, this.#session.outbox.firstEvent);
    if ((seq === undefined) !== (this.#hello.instance === undefined))
      throw malformed("an event has a `seq` if the hello has an `instance`, and only then");
    if (seq !== undefined && seq > next)
      throw malformed(`an event with the \`seq\` ${seq}, where ${next} is next`);
    if (seq !== undefined && seq < next) return false;
    this.#nextSeq = next + 1;
    return true;
  }

  #tellState(): void {
    const { id, setup, timeline, connection } = this.#session;
    if (!setup || !timeline || timeline.confirmedTick < 0) return;
    const tick = timeline.confirmedTick;
    if (setup !== this.#toldSetup) {
      this.#toldSetup = setup;
      const { game, room, roomId } = connection.endpoints.known;
      const [{ slot, settings }, state] = [setup, this.#state.takeWhole()];
      this.#ports.tell({
        type: "welcome",
        id,
        game,
        room,
        roomId,
        slot,
        following: setup.following,
        tickRate: settings.tickRate,
        serverNow: Math.round(connection.serverNow()),
        tick,
        state,
      });
      return;
    }
    const ops = this.#state.takePatch();
    if (ops.length > 0) this.#ports.tell({ type: "patch", tick, ops });
  }

  #platform(): Platform {
    const ports = this.#ports;
    const now = (): number => ports.clock.now();
    const outside: Outside = {
      ...ports,
      now,
      amend: (message) => this.#amend(message),
      get bufferedBytes() {
        return ports.bufferedBytes();
      },
    };
    return {
      address: "this node",
      transport: () => "websocket",
      now,
      random: () => ports.random(1)[0] / 256,
      setTimer: (delayMs, run) => ports.clock.setTimer(delayMs, () => this.#isDropped || run()),
      report: () => {},
      load: (setup) => this.#load(setup),
      dial: (listener, url) => {
        const link = new InnerLink(listener, outside);
        if (url !== undefined && this.#session.connection.endpoints.isRedirected) this.#sendOn(url);
        else if (this.#link) ports.whenHeard(() => link.open());
        else ports.clock.setTimer(0, () => link.open());
        this.#link = link;
        return link;
      },
    };
  }

  /** A node that cannot be relayed to has an address of its own, which the client must dial itself. */
  #sendOn(url: string): void {
    const { game, room, roomId } = this.#session.connection.endpoints.known;
    this.#tellNews();
    this.#ports.tell({ type: "redirect", url, game, room, roomId });
    this.#ports.end();
  }

  #load(setup: Setup): ReturnType<Platform["load"]> {
    if (setup.settings.sync !== "rollback") return (port) => this.#state.open(setup, port);
    return Promise.reject(needsStateSync());
  }

  /** Says to the room what a client without the game's code, and with no memory of its earlier links, would. */
  #amend(message: ClientMessage): ClientMessage {
    if (message.kind === "hello") {
      // Until its first welcome, only the JSON client knows what it has sent to this room before.
      const { id, movedFrom } = this.#session;
      const { sentTick } = id === "" && movedFrom === undefined ? this.#hello : message.hello;
      return { kind: "hello", hello: { ...message.hello, attempt: 0, code: undefined, sentTick } };
    }
    const { setup, timeline } = this.#session;
    // A game that predicts takes a stamp for the first tick that may run the input.
    if ("tick" in message && setup?.settings.predict && timeline)
      return { ...message, tick: Math.min(message.tick, Math.max(0, timeline.confirmedTick)) };
    return message;
  }
}
