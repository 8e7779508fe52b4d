import type { EventPhase, Mode, Status } from "../../../client/client.ts";
import type { Walker } from "./games.ts";
import type { LogEntry } from "./rules.ts";

/** What one client showed at one moment. */
export interface Observation {
  readonly tick: number;
  readonly confirmedTick: number;
  readonly hash: number;
  /** In a game with `interest`: the confirmed state, and then the hash that it should have had. */
  readonly seen?: unknown;
  expectedHash?: number;
}

/** A client as it stood once the network had been calm for a while. */
export interface Ending {
  readonly status: Status;
  /** How many ticks its confirmed state was behind the server. */
  readonly lagTicks: number;
  /** The speed that it last asked for, if any. */
  readonly wantedDx: number | undefined;
  /** Itself in the state that it showed, and in the server's state of that same tick. */
  readonly shown: Walker;
  readonly actual: Walker;
}

/** The life of one client object. A player who reloads has several, with one id. */
export interface BotTrace {
  readonly number: number;
  readonly id: string;
  readonly observations: Observation[];
  /** Each event that it announced, in order. */
  readonly events: { readonly phase: EventPhase; readonly record: LogEntry }[];
  /** The lengths of `events` at moments when the client was at rest. */
  readonly rests: number[];
  readonly notesSent: number[];
  /** Those that are poison or slow. */
  readonly badNotesSent: number[];
  /** The notes that it was told were rejected. */
  readonly rejected: number[];
  /** For each stall: how many packets the server queued for it meanwhile. */
  readonly stalledPackets: number[];
  desyncs: number;
  /** Whether it was given up while its link was in trouble, so that its last notes may never have left. */
  wasAbandoned: boolean;
  /** Whether it said goodbye, or tried to. */
  hasLeft: boolean;
  /** The code of the error that closed it. */
  errorCode?: string;
  ending?: Ending;
}

/** What the server's game code cost. */
export interface Work {
  /** For each of the host's turns, the last tick before it. A tick that is blamed may take several. */
  readonly turnTicks: number[];
  mostOverrunsInTurn: number;
  /** Ticks whose sealed frame, wherever it was run again, held a slow entry. */
  readonly sealedSlowTicks: number[];
}

/** Everything that was observed in one run. Scenarios make it, and checkers judge it. */
export interface Trace {
  readonly mode: Mode;
  readonly graceMs: number;
  /** The server's hash after each tick. */
  readonly hashes: number[];
  /** What the server's game was told, with the id of the peer that each record is about. */
  readonly log: (LogEntry & { readonly id: string })[];
  readonly faults: {
    readonly tick: number;
    readonly sender: string | undefined;
    readonly code: string;
    readonly message: string;
  }[];
  /** The leaves that the server told its hooks of. */
  readonly departures: { readonly tick: number; readonly id: string }[];
  readonly work: Work;
  /** For each player, the ticks at which it was seen to have a working link. */
  readonly healthyTicks: Map<string, number[]>;
  readonly bots: BotTrace[];
  /** Of every byte that every client was sent. */
  digest: string;
}
