import type { WebTransportSessionListener } from "../../core/protocol/datagram/signals.ts";

/** How long the stream's last bytes have to get out. */
const LINGER_MS = 1000;
/** Datagrams that wait beyond this many would be stale on arrival, and the channel replaces what is dropped. */
const QUEUED_DATAGRAMS = 256;

/** Calls `take` with all that a stream gives, and resolves when it ends, well or badly. */
export async function drain<Value>(
  stream: ReadableStream<Value>,
  take: (value: Value) => void,
): Promise<void> {
  const reader = stream.getReader();
  for (;;) {
    const next = await reader.read().catch(() => undefined);
    if (!next || next.done) return;
    take(next.value);
  }
}

/** Either end of a WebTransport session, as callbacks: its datagrams, and at most one stream. */
export class WebTransportSession {
  readonly #session: WebTransport;
  readonly #datagrams: WritableStreamDefaultWriter<Uint8Array>;
  #listener: WebTransportSessionListener | undefined;
  #stream: WritableStreamDefaultWriter<Uint8Array> | undefined;
  #linger: ReturnType<typeof setTimeout> | undefined;

  constructor(session: WebTransport, listener: WebTransportSessionListener) {
    this.#session = session;
    this.#listener = listener;
    const datagrams: WebTransportDatagramDuplexStream & { createWritable?(): WritableStream } =
      session.datagrams;
    // A browser's default is to keep one datagram while the page is busy.
    datagrams.incomingHighWaterMark = datagrams.outgoingHighWaterMark = QUEUED_DATAGRAMS;
    this.#datagrams = (datagrams.createWritable?.() ?? datagrams.writable).getWriter();
    void drain(datagrams.readable, (bytes) => this.#listener?.datagram(bytes));
    session.closed.then(this.abort, this.abort);
  }

  get hasStream(): boolean {
    return this.#stream !== undefined;
  }

  adoptStream({ readable, writable }: WebTransportBidirectionalStream): void {
    this.#stream = writable.getWriter();
    void drain(readable, (bytes) => this.#listener?.chunk(bytes)).then(this.abort);
  }

  sendDatagram(bytes: Uint8Array): void {
    if ((this.#datagrams.desiredSize ?? 0) > -QUEUED_DATAGRAMS)
      this.#datagrams.write(bytes).catch(this.abort);
  }

  /** Resolves once the bytes have been handed to QUIC. */
  async write(bytes: Uint8Array): Promise<void> {
    await this.#stream?.write(bytes).catch(this.abort);
  }

  /** Closing a session drops what its stream has not delivered, so the stream is ended first and the peer closes. */
  close(): void {
    if (!this.#listener) return;
    this.#listener = undefined;
    if (this.#stream) {
      this.#linger = setTimeout(this.abort, LINGER_MS);
      this.#stream.close().catch(this.abort);
    } else this.abort();
  }

  /** Closes at once. The listener is told, unless `close` came first. */
  readonly abort = (): void => {
    const listener = this.#listener;
    this.#listener = undefined;
    clearTimeout(this.#linger);
    try {
      this.#session.close();
    } catch {
      // Firefox throws for a session that is not open.
    }
    listener?.closed();
  };
}
