import type { Setup } from "../protocol/server-packet.ts";
import type { OpenTimeline } from "../sync/timeline/timeline.ts";
import type { ClientStats } from "./client.ts";

export interface Socket {
  send(packet: Uint8Array): void;
  /** Its listener hears no more. */
  close(): void;
}

/** None of these is called before `dial` returns. */
export interface SocketListener {
  opened(): void;
  receive(packet: Uint8Array): void;
  closed(): void;
}

/** All that a client needs from outside, so that it runs alike in a browser, in Node and on a virtual clock. */
export interface Platform {
  readonly transport: ClientStats["transport"];
  /** Names the server in errors. */
  readonly address: string;
  now(): number;
  /** Returns the function that cancels. */
  setTimer(delayMs: number, run: () => void): () => void;
  random(): number;
  dial(listener: SocketListener): Socket;
  /** Gets whatever code the setup calls for. */
  load(setup: Setup): OpenTimeline | Promise<OpenTimeline>;
  /** Reports what the page's own listener threw. The client goes on. */
  report(thrown: unknown): void;
}
