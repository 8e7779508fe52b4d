import type { TickworkError } from "../core/errors.ts";
import type { ChannelStats } from "../core/protocol/datagram/reliable-channel.ts";
import type { Setup } from "../core/protocol/server-packet.ts";
import type { ClientStats } from "./client.ts";
import type { OpenTimeline } from "./timeline/timeline.ts";

export interface Socket {
  send(packet: Uint8Array): void;
  /** Its listener hears no more. */
  close(): void;
  /** Present once it has a channel for datagrams. */
  readonly channel?: ChannelStats;
}

/** None of these is called before `dial` returns. */
export interface SocketListener {
  opened(): void;
  receive(packet: Uint8Array): void;
  /** With an error, to dial again is of no use unless it is a `Refusal` that says when. */
  closed(error?: TickworkError): void;
}

/** All that a client needs from outside, so that it runs alike in a browser, in Node and on a virtual clock. */
export interface Platform {
  /** What `stats.transport` says of a link that is, or is not, on datagrams. */
  transport(isOnDatagrams: boolean): ClientStats["transport"];
  /** Names the server in errors. */
  readonly address: string;
  now(): number;
  /** How long ago the page began to load. */
  ageMs?(): number;
  /** Returns the function that cancels. */
  setTimer(delayMs: number, run: () => void): () => void;
  random(): number;
  /** `url` is another node's address, in place of the one that the client was given. */
  dial(listener: SocketListener, url?: string): Socket;
  /** Gets whatever code the setup calls for. */
  load(setup: Setup): OpenTimeline | Promise<OpenTimeline>;
  /** Reports what the page's own listener threw. The client goes on. */
  report(thrown: unknown): void;
}
