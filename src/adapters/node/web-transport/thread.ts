import { extname } from "node:path";
import { Worker } from "node:worker_threads";
import { messageOf } from "../../../core/errors.ts";
import type { WebTransportSessionListener } from "../../../core/protocol/datagram/signals.ts";
import { batchTo, type Command, type Report, type WorkerSetup } from "./mail.ts";

/** Nearly all that the worker makes is garbage at once, and left alone V8 would let 100 MB of it pile up. */
const RESOURCE_LIMITS = { maxYoungGenerationSizeMb: 12 };

/** One client's WebTransport session, seen from the main thread. */
export interface RemoteSession {
  sendDatagram(bytes: Uint8Array): void;
  write(bytes: Uint8Array): void;
  /** Closes after what was written. Its listener hears no more. */
  close(): void;
  /** Bytes written that QUIC has not yet taken. */
  readonly bufferedBytes: number;
}

/** Where a thread listens, and with which certificate. */
export interface Binding {
  readonly port: number;
  readonly hash: string | undefined;
}

/** Takes a session whose ticket is good, by returning its listener. */
export type SessionAcceptor = (
  session: RemoteSession,
  ticket: string,
) => WebTransportSessionListener | undefined;

/** One life of the worker: one port and one certificate. Whatever befalls it, its sessions just close. */
export class WebTransportThread {
  /** `undefined` if it ended before it listened. */
  readonly binding: Promise<Binding | undefined>;
  /** Resolves with the reason, if it failed. */
  readonly ended: Promise<string | undefined>;
  readonly #post: (command: Command) => void;
  readonly #accept: SessionAcceptor;
  readonly #sessions = new Map<
    number,
    { readonly listener: WebTransportSessionListener; readonly backlog: { bytes: number } }
  >();

  constructor(setup: WorkerSetup, accept: SessionAcceptor) {
    const entry = new URL(`./worker${extname(import.meta.url)}`, import.meta.url);
    const worker = new Worker(entry, { workerData: setup, execArgv: [], resourceLimits: RESOURCE_LIMITS });
    this.#post = batchTo(worker, queueMicrotask);
    this.#accept = accept;
    let failure: string | undefined;
    worker.on("error", (thrown) => {
      failure = messageOf(thrown).split("\n")[0];
    });
    this.ended = new Promise((resolve) =>
      worker.on("exit", () => {
        for (const id of this.#sessions.keys()) this.#closed(id);
        resolve(failure);
      }),
    );
    this.binding = new Promise((resolve) => {
      worker.on("exit", () => resolve(undefined));
      worker.on("message", (reports: Report[]) => {
        for (const report of reports) {
          if (report[0] === "listening") resolve({ port: report[1], hash: report[2] });
          else this.#take(report);
        }
      });
    });
  }

  async stop(): Promise<void> {
    this.#post(["stop"]);
    await this.ended;
  }

  #take([kind, id, detail]: Exclude<Report, ["listening", ...unknown[]]>): void {
    const session = this.#sessions.get(id);
    if (kind === "opened") this.#open(id, detail);
    else if (kind === "closed") this.#closed(id);
    else if (kind !== "written") session?.listener[kind](detail);
    else if (session) session.backlog.bytes -= detail;
  }

  #open(id: number, ticket: string): void {
    const backlog = { bytes: 0 };
    const session: RemoteSession = {
      sendDatagram: (bytes) => this.#post(["datagram", id, bytes]),
      write: (bytes) => {
        backlog.bytes += bytes.length;
        this.#post(["write", id, bytes]);
      },
      close: () => {
        this.#sessions.delete(id);
        this.#post(["close", id]);
      },
      get bufferedBytes() {
        return backlog.bytes;
      },
    };
    const listener = this.#accept(session, ticket);
    if (listener) this.#sessions.set(id, { listener, backlog });
    else session.close();
  }

  #closed(id: number): void {
    const session = this.#sessions.get(id);
    this.#sessions.delete(id);
    session?.listener.closed();
  }
}
