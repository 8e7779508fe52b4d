/*
 * What two nodes say on a link that carries one player. The player's node dials the room's:
 *
 *   dialler   a nonce
 *   listener  its proof of that nonce, and a nonce of its own
 *   dialler   its proof of that one, and the length of the arrival's JSON
 *   dialler   that JSON, in pieces
 *
 * From then on the listener sends the room's packets as they are, and the dialler's messages start with their kind.
 */
import { hmac } from "@noble/hashes/hmac.js";
import { sha256 } from "@noble/hashes/sha2.js";
import { concatBytes, utf8ToBytes } from "@noble/hashes/utils.js";
import type { Link, LinkListener } from "../../core/protocol/link.ts";

export const NONCE_BYTES = 16;
export const PROOF_BYTES = 32;
/** No limit on a link's messages is lower. */
export const PIECE_BYTES = 4096;
/** One of the player's. */
export const PACKET = 0;
/** A count of the bytes that wait to leave for the player. */
export const BACKLOG = 1;

/** How other nodes reach a node that has no public address. It is in the store, which only nodes can read. */
export interface RelayInfo {
  /** Any of them may be the one that works. */
  readonly urls: readonly string[];
  /** New with each process. */
  readonly key: string;
  /** Whether the node's own address is of no use to any player, and is kept from them. */
  readonly isHidden: boolean;
}

export interface RelayLink extends Link {
  /** Under TLS, the fingerprint of the listener's certificate. */
  readonly certificate?: string;
}

/** Opens a link to another node's relay, or rejects within a few seconds. */
export type Dial = (url: string, listener: LinkListener) => Promise<RelayLink>;

/** It covers the certificate as each end sees it, so whoever opens the TLS between them cannot pass a proof on. */
export function proofOf(
  key: string,
  role: "dialler" | "listener",
  nonce: Uint8Array,
  link: RelayLink,
): Uint8Array {
  return hmac(
    sha256,
    utf8ToBytes(key),
    concatBytes(utf8ToBytes(`${role} ${link.certificate ?? ""} `), nonce),
  );
}

/** Takes the same time wherever they differ. */
export function startsWithProof(message: Uint8Array, proof: Uint8Array): boolean {
  const difference = proof.reduce((bits, byte, index) => bits | (byte ^ message[index]), 0);
  return message.length >= proof.length && difference === 0;
}
