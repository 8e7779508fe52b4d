/*
 * Messages on the stream that are about the link itself, and that neither host nor session sees. No packet
 * of either direction starts with one of these bytes.
 */

/** Then a uint: the number of the next packet on the stream. Each end's first one starts its channel. */
export const POSITION = 0xf0;
/** The client asks where to send datagrams. */
export const ASK = 0xf1;
/** Then an `Offer` as JSON text. A server with no WebTransport sends none. */
export const OFFER = 0xf2;

/** A client with no WebSocket POSTs here, below the socket's own path, for an `Offer` or `null`. */
export const OFFER_PATH = "/offer";

/** Where a client may open one WebTransport session. */
export interface Offer {
  /** Absent: the host by which the client reached the server. */
  readonly host?: string;
  /** What to use for `localhost`, which browsers may resolve to the other address family. */
  readonly loopback: string;
  readonly port: number;
  /** The certificate's SHA-256, in base64, if it is to be trusted by that. */
  readonly hash?: string;
  /** The session's path is `/` and this. It is good once, for a few seconds. */
  readonly ticket: string;
}

export interface WebTransportSessionListener {
  datagram(bytes: Uint8Array): void;
  /** The stream's next bytes. */
  chunk(bytes: Uint8Array): void;
  closed(): void;
}
