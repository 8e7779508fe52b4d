/** The sending half of a reliable, ordered link that carries whole packets. */
export interface Link {
  /** The packet may be given to other links too. It is never changed afterwards, unless the link `copiesPackets`. */
  send(packet: Uint8Array): void;
  /** Whether `send`, if called now, would be done with the bytes of a packet with no `control` when it returns. */
  readonly copiesPackets?: boolean;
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
