import type { CertificateFiles } from "../../../runtime/transport-options.ts";

/** What the worker is started with. */
export interface WorkerSetup {
  readonly host: string;
  /** Tried in order. */
  readonly ports: readonly number[];
  readonly certificate: CertificateFiles | undefined;
  /** What one session may send, in datagrams and chunks of its stream. */
  readonly arrivalsPerSecond: number;
}

/** From the main thread. The number names a session. */
export type Command = ["datagram" | "write", number, Uint8Array] | ["close", number] | ["stop"];

/** From the worker. */
export type Report =
  | ["listening", port: number, hash: string | undefined]
  | ["opened", number, ticket: string]
  | ["datagram" | "chunk", number, Uint8Array]
  | ["written", number, bytes: number]
  | ["closed", number];

/** Returns a function that posts letters in batches, since waking another thread costs more than a letter. */
export function batchTo<Letter>(
  port: { postMessage(letters: Letter[]): void },
  defer: (flush: () => void) => void,
): (letter: Letter) => void {
  const letters: Letter[] = [];
  const flush = (): void => port.postMessage(letters.splice(0));
  return (letter) => void (letters.push(letter) === 1 && defer(flush));
}
