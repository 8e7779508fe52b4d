import { concatBytes } from "@noble/hashes/utils.js";
import { ByteReader } from "../../core/codec/byte-reader.ts";
import { ByteWriter } from "../../core/codec/byte-writer.ts";
import type { Link, LinkListener } from "../../core/protocol/link.ts";
import type { Arrival } from "../admission/identify.ts";
import type { Services } from "../rooms/services.ts";
import { BACKLOG, NONCE_BYTES, PROOF_BYTES, proofOf, type RelayLink, startsWithProof } from "./wire.ts";

export interface RelayHost extends Pick<Services, "clock" | "random" | "limits"> {
  readonly key: string;
  /** Called once, when the link has proved itself or has closed. */
  onSettled(nowMs: number): void;
  accept(link: Link, arrival: Arrival): LinkListener;
}

/** A link from whoever says that it is another node. Once it has proved that, it stands for the player that it names. */
export class InboundRelay implements Link, LinkListener {
  readonly #link: RelayLink;
  readonly #cancelTimeout: () => void;
  /** Until the player is named. */
  #host: RelayHost | undefined;
  #challenge: Uint8Array | undefined;
  #arrival: { readonly length: number; readonly json: ByteWriter } | undefined;
  #player: LinkListener | undefined;
  #backlogBytes = 0;
  #isClosed = false;

  constructor(link: RelayLink, host: RelayHost) {
    this.#link = link;
    this.#host = host;
    this.#cancelTimeout = host.clock.setTimer(host.limits.handshakeMs, () => this.close());
  }

  get bufferedBytes(): number {
    return this.#link.bufferedBytes + this.#backlogBytes;
  }

  send(packet: Uint8Array): void {
    this.#link.send(packet);
  }

  close(): void {
    this.#isClosed = true;
    this.#link.close();
  }

  receive(message: Uint8Array, nowMs: number): void {
    if (this.#isClosed) return;
    if (this.#host) this.#greet(message, this.#host, nowMs);
    else if (message[0] === BACKLOG) this.#backlogBytes = new ByteReader(message.subarray(1)).uint();
    else this.#player?.receive(message.subarray(1), nowMs);
  }

  closed(nowMs: number): void {
    this.#settle(nowMs);
    this.#player?.closed(nowMs);
  }

  #greet(message: Uint8Array, { key, random, accept }: RelayHost, nowMs: number): void {
    const link = this.#link;
    if (this.#arrival) {
      const { json, length } = this.#arrival;
      if (json.raw(message).length < length) return;
      const { address, path, headers }: Arrival = JSON.parse(new TextDecoder().decode(json.take()));
      this.#settle(nowMs);
      this.#player = accept(this, { address, path, headers, isRelayed: true });
    } else if (!this.#challenge && message.length === NONCE_BYTES) {
      this.#challenge = random(NONCE_BYTES);
      link.send(concatBytes(proofOf(key, "listener", message, link), this.#challenge));
    } else if (this.#challenge && startsWithProof(message, proofOf(key, "dialler", this.#challenge, link))) {
      this.#arrival = {
        length: new ByteReader(message.subarray(PROOF_BYTES)).uint(),
        json: new ByteWriter(),
      };
    } else {
      this.close();
    }
  }

  #settle(nowMs: number): void {
    this.#cancelTimeout();
    this.#host?.onSettled(nowMs);
    this.#host = this.#arrival = undefined;
  }
}
