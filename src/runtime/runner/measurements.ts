/* What the devtools page reads from any server, as JSON. */
import type { SyncMode } from "../../core/simulation/game.ts";
import type { RoomName } from "../store.ts";

export interface RoomSummary extends RoomName {
  readonly id: string;
  readonly kind: "room" | "world";
  readonly sync: SyncMode;
  readonly tickRate: number;
  readonly tick: number;
  readonly peers: number;
  /** `"paused"`: it is empty. Only `dev` lists the rooms that have left memory, as `"ended"` or `"saved"`. */
  readonly status: "playing" | "paused" | "stopped" | "ended" | "saved";
}

export interface Overview {
  /** Those with the most players, if there are many. */
  readonly rooms: readonly RoomSummary[];
  /** How many match the search. */
  readonly roomCount: number;
  /** The room that was asked for, or else the first, whatever the search. */
  readonly shown?: RoomSummary;
  /** Present under `dev`, which alone has more than the room list and the charts. */
  readonly pages?: Readonly<Record<string, string>>;
}

/** About a quarter of a second of one room. Times are means for one tick, unless they say otherwise. */
export interface Sample {
  /** Its last tick. */
  readonly tick: number;
  /** Running the game and encoding its state. */
  readonly simulateMs: number;
  /** Logging the tick and writing to sockets. */
  readonly sendMs: number;
  /** The slowest tick, both parts together. */
  readonly worstMs: number;
  /** A world's systems, in order. */
  readonly systemMs: readonly (readonly [name: string, ms: number])[];
  /** For all of its clients together. */
  readonly bytesOutPerSecond: number;
  readonly bytesInPerSecond: number;
  /** Among its clients; `null` with none. */
  readonly rttMs: Spread | null;
  readonly depthTicks: Spread | null;
}

export interface Spread {
  readonly median: number;
  readonly worst: number;
}

export interface PeerSummary {
  readonly id: string;
  readonly slot?: number;
  readonly status: "playing" | "watching" | "dropped";
  readonly rttMs: number;
  readonly depthTicks: number;
  readonly bytesOutPerSecond: number;
  readonly bytesInPerSecond: number;
}

export interface Measurements {
  readonly samples: readonly Sample[];
  readonly peers: readonly PeerSummary[];
  /** While the room sleeps: the wall clock's time at its last tick, and at its next timer. */
  readonly sleep?: { readonly sinceMs: number; readonly timerAtMs?: number };
  /** Absent for a room in the main process. */
  readonly worker?: WorkerSummary;
}

export interface WorkerSummary {
  readonly pid?: number;
  /** Which rooms it takes. */
  readonly kind: "light" | "heavy" | "suspect";
  readonly roomCount: number;
  /** The share of the last second or so. */
  readonly busy: number;
}
