import { TickworkError } from "../core/errors.ts";
import type { Written } from "../core/journal/record.ts";
import type { RelayInfo } from "./relay/wire.ts";
import type { Budget } from "./retention.ts";

/** How long after a write a store may still forget it: twice what Redis's default `appendfsync` risks. */
export const MAY_FORGET_MS = 2000;

/** One server process. While its lease runs, its rooms are its own. */
export interface NodeInfo {
  readonly id: string;
  /** Where clients reach it; absent if it has not been told. */
  readonly url?: string;
  /** Present unless it has a public address. */
  readonly relay?: RelayInfo;
  /** How many rooms it is ticking. */
  readonly load: number;
  readonly startedAtMs: number;
  /** The hash of each game's current bundle, by the game's name. */
  readonly codes: Readonly<Record<string, string>>;
  readonly isDraining: boolean;
}

export interface RoomName {
  readonly game: string;
  readonly key: string;
}

/** A room that has not ended. */
export interface Located {
  readonly id: string;
  /** Present only while that node's lease runs. */
  readonly owner?: NodeInfo;
}

/** A room that is now the claimer's. */
export interface Claimed {
  readonly id: string;
  /** Every write names it, and fails once another claim has raised it. It is at least the store's time, so even a claim that the store forgets is outdone by the next. */
  readonly epoch: number;
  /** The number that its next record takes. */
  readonly nextSeq: number;
  /** Its last checkpoint and what follows; none if the room is new. */
  readonly records: readonly Uint8Array[];
  readonly metadata?: string;
  readonly wakeAtMs?: number;
}

/** What a node knows of a room that it has in memory. */
export interface Held extends Pick<Claimed, "id" | "epoch"> {
  /** Whether the store has ever had any of its log. */
  readonly isWritten: boolean;
  /** Where its log ended when this node took the room up. */
  readonly claimedSeq: number;
}

/** A report or result that is durable, and waits for the author's hook to take it. */
export interface StoredReport {
  /** Its room's id, a hyphen, and what tells it from the room's other reports. */
  readonly id: string;
  readonly game: string;
  readonly json: string;
}

/** One room's share of a commit. Doing it twice is the same as once. What is absent stays as it is. */
export interface RoomWrite {
  readonly id: string;
  readonly epoch: number;
  readonly firstSeq: number;
  readonly records: readonly Written[];
  readonly reports?: readonly StoredReport[];
  /** Made with the write, and not if it is fenced. If a `was` does not hold, the write is made without any of them. */
  readonly entryWrites?: readonly EntryWrite[];
  /**
   * Made with the write too, each by itself. Their JSON is a list that starts with a version, and one is left out if
   * the store has a higher version. So a write that is made again undoes no later one.
   */
  readonly revisions?: readonly EntryWrite[];
  /** Records before this one are deleted. */
  readonly keepFromSeq?: number;
  /** Mail up to this serial is deleted. */
  readonly mailTaken?: number;
  /** The owner's own notes, for the next. */
  readonly metadata?: string;
  /** What `list` gives for it. */
  readonly listing?: string;
  /** From then on, some node must open the room if none has it. */
  readonly wakeAtMs?: number;
  /**
   * Each gives the room up, and one with no records was then never made. `"end"` also frees its key. `"unused"` says
   * that it holds nothing of its own: a sweep deletes it in time, unless it is claimed or sent mail first.
   */
  readonly parting?: "release" | "unused" | "end";
}

/** An event for a room, from any node. */
export interface Mail extends RoomName {
  /** Above that of any earlier mail for the room, even mail that the store has forgotten. */
  readonly serial: number;
  readonly json: string;
}

/** `unwritten` is the id of a room that has the mail and no log yet. If it is never made, the mail goes with it. */
export type Posted = "posted" | "no-such-room" | "full" | { readonly unwritten: string };

export interface Committed {
  /**
   * The ids of rooms of which nothing was written: the store has another claim or owner, lacks records before the
   * write's, or lacks the bundle that one of its checkpoints names.
   */
  readonly fenced: readonly string[];
  /** All that waits for the node's rooms, in order. */
  readonly mail: readonly Mail[];
}

export interface SweepResult {
  /** Rooms with no live owner that have mail, or whose time to wake has come. Some of them, if there are many. */
  readonly due: readonly RoomName[];
  /** Reports that are this node's to deliver, dead nodes' included. One page: the next sweep goes on, and round again. */
  readonly reports: readonly StoredReport[];
}

/** What the store holds of one game. */
export interface GameCounts {
  readonly game: string;
  /** Those that have not ended. */
  readonly rooms: number;
  /** Those not yet finished. */
  readonly reports: number;
}

/** A note on a named namespace, which runs out. Matchmaking keeps its tickets, held places and planned rooms in these. */
export interface StoreEntry {
  readonly id: string;
  readonly json: string;
}

/** One change to a namespace. */
export interface EntryWrite {
  readonly namespace: string;
  readonly id: string;
  /** The JSON that must be there now, or `""` for no entry. Absent: anything. */
  readonly was?: string;
  /** Absent: the entry is taken down. */
  readonly json?: string;
  /** How long the new entry lasts. */
  readonly forMs?: number;
}

/** The store takes nothing more until something is deleted. */
export class StoreFullError extends TickworkError {
  constructor(message: string, options?: ErrorOptions) {
    super("store-failed", message, options);
  }
}

/** Where rooms outlive their process, and where nodes agree on who owns which. Each call is atomic. */
export interface Store {
  /** What is wrong, once a call has found stored data to be damaged. Other calls may go on working. */
  readonly damage?: string;
  /** Starts or renews a node's lease, and returns all live nodes. `succeeds`: any other at its URL is dead. */
  heartbeat(node: NodeInfo, leaseMs: number, succeeds: boolean): Promise<NodeInfo[]>;
  /** Ends a node's lease at once. */
  retire(nodeId: string): Promise<void>;
  locate(name: RoomName): Promise<Located | undefined>;
  /** Takes a room unless another live node has it. With `freshId`, makes it if there is none. */
  claim(name: RoomName, nodeId: string, freshId?: string): Promise<Claimed | Required<Located> | undefined>;
  /**
   * Claims anew a room of which the store has forgotten some or all, unless its key has been claimed since. A later
   * claim that has written nothing yields to a room that `isWritten`. An earlier room under the key is ended.
   * It also fails if an earlier owner, whom the forgotten claim no longer fenced, has added to the log: that is durable.
   */
  reclaim(
    name: RoomName,
    nodeId: string,
    held: Held,
  ): Promise<Pick<Claimed, "id" | "epoch" | "nextSeq"> | undefined>;
  /** Whether the room with this id had this name, and has ended. */
  hasEnded(roomId: string, name: RoomName): Promise<boolean>;
  commit(nodeId: string, writes: readonly RoomWrite[]): Promise<Committed>;
  post(name: RoomName, json: string, maxWaiting: number): Promise<Posted>;
  /** Also deletes rooms that ended `keepMs` ago or are over the budget, and bundles that nothing has named for as long. */
  sweep(nodeId: string, games: readonly string[], keepMs: number, budget?: Budget): Promise<SweepResult>;
  finishReport(id: string): Promise<void>;
  /** How many reports are not yet finished whose id starts with this and a hyphen: a room's id, or that, a hyphen and a tick. */
  countReports(roomId: string): Promise<number>;
  /** Each game that has any rooms or reports, in no order. It reads the whole store, and not at one instant. */
  games(): Promise<GameCounts[]>;
  /** The keys of a game's rooms that have not ended, in no order, and not as of one instant. */
  keys(game: string): Promise<string[]>;
  /** The listings of a game's rooms that have a live owner. */
  list(game: string): Promise<{ readonly key: string; readonly listing: string }[]>;
  /** All the records that are kept of a room, or only the `last` few: by its id, or the latest to have had a name, ended or not. */
  readLog(room: RoomName | string, last?: number): Promise<Uint8Array[] | undefined>;
  /** A namespace's entries that have not run out, in no order; or only the one with this id. */
  readEntries(namespace: string, id?: string): Promise<StoreEntry[]>;
  /** Makes each list of changes whole or not at all, in order, and says which were made. */
  compareAndSet(lists: readonly (readonly EntryWrite[])[]): Promise<boolean[]>;
  saveBundle(hash: string, json: string): Promise<void>;
  loadBundle(hash: string): Promise<string | undefined>;
  close(): Promise<void>;
}
