import { concatBytes, utf8ToBytes } from "@noble/hashes/utils.js";
import { ByteWriter } from "../../core/codec/byte-writer.ts";
import { messageOf } from "../../core/errors.ts";
import { encodeClientMessage, type Hello } from "../../core/protocol/client-message.ts";
import type { Link, LinkListener } from "../../core/protocol/link.ts";
import { Refusal } from "../../core/protocol/refusal.ts";
import { refuse } from "../../host/channel.ts";
import type { Arrival } from "../admission/identify.ts";
import type { Services } from "../rooms/services.ts";
import {
  BACKLOG,
  NONCE_BYTES,
  PACKET,
  PIECE_BYTES,
  PROOF_BYTES,
  proofOf,
  type RelayInfo,
  type RelayLink,
  startsWithProof,
} from "./wire.ts";

const ANSWER_MS = 2000;
const BACKLOG_POLL_MS = 50;

type RelayServices = Pick<Services, "clock" | "random" | "limits" | "dial">;

/** A link to a node that has proved itself, and has been told nothing yet. */
interface Proven {
  readonly link: RelayLink;
  /** The nonce that it wants a proof of. */
  readonly challenge: Uint8Array;
  listen(listener: LinkListener): void;
}

/** This node's players whose rooms are on other nodes. Each has a link of its own, so that none waits behind another. */
export class OutboundRelays {
  readonly #services: RelayServices;
  readonly #players = new Set<Link>();

  constructor(services: RelayServices) {
    this.#services = services;
  }

  get size(): number {
    return this.#players.size;
  }

  /** The other node admits the player as if it had come there itself. Throws why that node cannot be reached. */
  async open(player: Link, target: RelayInfo, arrival: Arrival, hello: Hello): Promise<LinkListener> {
    const { link, challenge, listen } = await this.#reach(target);
    const { address, path, headers } = arrival;
    const json = utf8ToBytes(JSON.stringify({ address, path, headers }));
    link.send(
      new ByteWriter()
        .raw(proofOf(target.key, "dialler", challenge, link))
        .uint(json.length)
        .take(),
    );
    for (let at = 0; at < json.length; at += PIECE_BYTES) link.send(json.subarray(at, at + PIECE_BYTES));
    const [fromPlayer, fromNode] = this.#pipe(player, link);
    listen(fromNode);
    fromPlayer.receive(encodeClientMessage({ kind: "hello", hello }), this.#services.clock.now());
    return fromPlayer;
  }

  /** Tells the players to come again at once. Their rooms play on. */
  stop(): void {
    const refusal = new Refusal("shutting-down", "This server is shutting down.", 0);
    for (const player of this.#players) refuse(player, refusal);
    this.#players.clear();
  }

  /** The first of its addresses at which the node answers. */
  async #reach({ urls, key }: RelayInfo): Promise<Proven> {
    const tries = urls.map((url) =>
      this.#prove(url, key).catch((thrown) => Promise.reject(`${url}: ${messageOf(thrown)}`)),
    );
    const first = await Promise.any(tries).catch(({ errors }: AggregateError) => {
      throw new Error(errors.join("; "));
    });
    const closeSpare = (proven: Proven): unknown => proven === first || proven.link.close();
    for (const each of tries) each.then(closeSpare, () => {});
    return first;
  }

  async #prove(url: string, key: string): Promise<Proven> {
    const { clock, random, dial } = this.#services;
    if (!dial) throw new Error("this node cannot dial");
    let listener: LinkListener | undefined;
    const link = await dial(url, {
      receive: (packet, nowMs) => listener?.receive(packet, nowMs),
      closed: (nowMs) => listener?.closed(nowMs),
    });
    const nonce = random(NONCE_BYTES);
    const answer = await new Promise<Uint8Array | undefined>((resolve) => {
      const cancel = clock.setTimer(ANSWER_MS, () => resolve(undefined));
      const settle = (packet?: Uint8Array): void => {
        cancel();
        resolve(packet);
      };
      listener = { receive: settle, closed: () => settle() };
      link.send(nonce);
    });
    const listen = (next: LinkListener): void => {
      listener = next;
    };
    if (answer && startsWithProof(answer, proofOf(key, "listener", nonce, link)))
      return { link, challenge: answer.subarray(PROOF_BYTES), listen };
    link.close();
    throw new Error(answer ? "something else answers there" : "no answer");
  }

  #pipe(player: Link, node: Link): [fromPlayer: LinkListener, fromNode: LinkListener] {
    const { clock, limits } = this.#services;
    const players = this.#players.add(player);
    let toldBytes = 0;
    // The room holds updates back from a player who is behind.
    const tellBacklog = (): void => {
      const bytes = players.has(player) ? player.bufferedBytes : 0;
      if (bytes !== toldBytes) node.send(new ByteWriter().byte(BACKLOG).uint(bytes).take());
      toldBytes = bytes;
      if (bytes > 0) clock.setTimer(BACKLOG_POLL_MS, tellBacklog);
    };
    const fromPlayer: LinkListener = {
      receive(packet) {
        if (node.bufferedBytes <= limits.sendQueueBytes)
          node.send(concatBytes(Uint8Array.of(PACKET), packet));
        else if (players.delete(player))
          refuse(player, new Refusal("unavailable", "The room's node is not keeping up.", 250));
      },
      closed() {
        players.delete(player);
        node.close();
      },
    };
    const fromNode: LinkListener = {
      receive(packet) {
        if (!players.has(player)) return;
        player.send(packet);
        if (toldBytes === 0) tellBacklog();
      },
      closed() {
        if (players.delete(player)) player.close();
      },
    };
    return [fromPlayer, fromNode];
  }
}
