/** The sending half of a reliable, ordered link that carries whole packets. */
export interface Link {
  /** The packet is never changed afterwards, and may be given to other links too. */
  send(packet: Uint8Array): void;
  /** Closes after what was sent. The link's own listener hears no more. */
  close(): void;
  /** Bytes sent that have not yet left this machine. */
  readonly bufferedBytes: number;
}

/** The receiving half. */
export interface LinkListener {
  receive(packet: Uint8Array, nowMs: number): void;
  closed(nowMs: number): void;
}
