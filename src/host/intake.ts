import { malformed } from "../core/codec/byte-reader.ts";
import type { ClientMessage, PayloadMessage } from "../core/protocol/client-message.ts";
import { eventWindow, type Limits } from "../core/protocol/limits.ts";
import { decodePayload } from "../core/protocol/payload.ts";
import { Refusal } from "../core/protocol/refusal.ts";
import type { Authority } from "./authority.ts";
import type { Channel } from "./channel.ts";
import type { Inbox } from "./inbox.ts";
import type { HostObserver } from "./observer.ts";
import type { Peer } from "./peer.ts";

/** A stamp further ahead than this is brought back, so that nothing waits long. */
const MAX_LEAD_SECONDS = 2;
const MOST_REFUSED_INPUTS = 64;
const MAX_REPORT_LENGTH = 500;

export interface IntakeOptions {
  readonly limits: Limits;
  readonly observer: HostObserver;
}

/** Checks what peers send, and puts it where a tick will find it. It throws the reason to remove a sender. */
export class Intake {
  readonly #inbox: Inbox;
  readonly #authority: Authority;
  readonly #options: IntakeOptions;

  constructor(inbox: Inbox, authority: Authority, options: IntakeOptions) {
    this.#inbox = inbox;
    this.#authority = authority;
    this.#options = options;
  }

  take(peer: Peer, channel: Channel, message: ClientMessage): void {
    switch (message.kind) {
      case "input":
      case "event":
        if (!channel.isWelcomed) throw malformed("a message before the welcome");
        if (peer.isSpectator) throw malformed("a message from a spectator");
        this.#accept(peer, message);
        break;
      case "pong":
        channel.endPing(channel.heardAtMs);
        channel.depthTicks = message.depthTicks ?? 0;
        peer.acknowledge(message.eventsThrough);
        break;
      case "alive":
        peer.acknowledge(message.eventsThrough);
        break;
      case "resync":
        channel.needsHealing = this.#authority.game.settings.sync === "rollback";
        break;
      case "desync":
        this.#options.observer.desync(peer.id, message.report.slice(0, MAX_REPORT_LENGTH));
        break;
      default:
        throw malformed("a second hello");
    }
  }

  #accept(peer: Peer, { kind, tick: stamp, json }: PayloadMessage): void {
    const { game, nextTick } = this.#authority;
    const validated = this.#validateInput(peer, kind, decodePayload(json, this.#options.limits));
    // A late message moves to the next open tick.
    const tick = Math.max(
      nextTick,
      Math.min(stamp, nextTick + Math.ceil(MAX_LEAD_SECONDS * game.settings.tickRate)),
    );
    if (kind === "input") {
      const { predict, sync, tickRate } = game.settings;
      // The stamp of a client that only follows is by its own clock.
      const dueTick = predict || sync === "rollback" ? tick : nextTick;
      if (validated) peer.hold(validated.data, stamp, dueTick, nextTick, tickRate);
      // Under rollback the frames show it.
      else if (predict && peer.channel) {
        peer.channel.refusedInputs = [...(peer.channel.refusedInputs ?? []), stamp].slice(
          -MOST_REFUSED_INPUTS,
        );
      }
      return;
    }
    const { lane } = peer;
    const window = eventWindow(this.#options.limits);
    if (lane.received - lane.settled >= window.count || lane.unsettledBytes >= window.bytes) {
      throw new Refusal("rate-limit", "This client sent events faster than the game takes them.");
    }
    lane.received++;
    lane.unsettledBytes += json.length;
    this.#inbox.add({
      entry: { kind, id: peer.id, data: validated?.data },
      peer,
      notBeforeTick: peer.scheduleEvent(tick, validated && game.paceKind(validated.data)),
      receipt: { lane, bytes: json.length },
      isRefused: !validated,
    });
  }

  #validateInput(peer: Peer, lane: "input" | "event", sent: unknown): { readonly data: unknown } | undefined {
    const { game, nextTick } = this.#authority;
    const { observer } = this.#options;
    try {
      const data = game.validateInput(lane, peer.id, sent);
      return observer.allows?.(peer, lane, data) === false ? undefined : { data };
    } catch (thrown) {
      observer.fault({ tick: nextTick, thrown, sender: peer.id });
      return undefined;
    }
  }
}
