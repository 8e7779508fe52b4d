import { DEFAULT_STATE_LIMITS, type StateLimits } from "../simulation/game.ts";

/** What one client may send. Clients are told these, and keep within them by themselves. */
export interface SendLimits {
  /** The JSON of one input or event. */
  readonly messageBytes: number;
  readonly messageDepth: number;
  readonly messagesPerSecond: number;
  readonly bytesPerSecond: number;
}

/** Every cap of a server. Past one comes a quick refusal with a named reason. */
export interface Limits extends SendLimits, StateLimits {
  /** What may wait for one client, beyond one snapshot. */
  readonly sendQueueBytes: number;
  /** How long one run of game code may take. */
  readonly tickMs: number;
  /** How long a new socket may take to say who it is. */
  readonly handshakeMs: number;
  /** In one node's memory at once. */
  readonly rooms: number;
  readonly spectatorsPerRoom: number;
  /** Of one game's listing, on one node. */
  readonly watchers: number;
  /** Pending at once. */
  readonly timersPerRoom: number;
  /** Requests and transfers that wait for their replies. */
  readonly requestsPerRoom: number;
  /** A room's journal is kept between half of this and all of it, beside its latest checkpoint. */
  readonly logBytes: number;
  /** The logs of all ended rooms, in the whole store. Past it the oldest are deleted. */
  readonly replayBytes: number;
  /** All stored rooms that hold nothing of their own. Past it the oldest are deleted. */
  readonly unusedRoomBytes: number;
  readonly connectionsPerAddress: number;
  readonly newRoomsPerAddressPerMinute: number;
  readonly newRoomsPerAddressPerDay: number;
  /** Ticks that its guests make run too long. Past it, no new guest there is seated. */
  readonly overrunsPerAddressPerMinute: number;
  /** Private codes that name no room. */
  readonly wrongCodesPerAddressPerMinute: number;
}

export const DEFAULT_SEND_LIMITS: SendLimits = {
  messageBytes: 16 * 1024,
  messageDepth: 32,
  messagesPerSecond: 240,
  bytesPerSecond: 64 * 1024,
};

/** The defaults, with the given limits in their place. */
export function resolveLimits(given: Partial<Limits> = {}): Limits {
  return {
    ...DEFAULT_SEND_LIMITS,
    ...DEFAULT_STATE_LIMITS,
    sendQueueBytes: 1024 * 1024,
    tickMs: 250,
    handshakeMs: 5000,
    rooms: 10_000,
    spectatorsPerRoom: 64,
    watchers: 10_000,
    timersPerRoom: 1000,
    requestsPerRoom: 1024,
    logBytes: 16 * 1024 * 1024,
    replayBytes: 256 * 1024 * 1024,
    unusedRoomBytes: 32 * 1024 * 1024,
    connectionsPerAddress: 2048,
    newRoomsPerAddressPerMinute: 600,
    newRoomsPerAddressPerDay: 10_000,
    overrunsPerAddressPerMinute: 3,
    wrongCodesPerAddressPerMinute: 30,
    ...Object.fromEntries(Object.entries(given).filter(([, value]) => value !== undefined)),
  };
}

/** Either end gives a link up when it has heard nothing for this long. */
export const SILENCE_MS = 5000;

/** After a quiet step, the server sends something about this often. */
export const QUIET_FOLLOWING_MS = 3000;
/** The same for a client that predicts, which sets its clock by it. */
export const QUIET_PREDICTING_MS = 250;

/** A stall shorter than `SILENCE_MS` delivers its messages all at once, so the burst must cover one. */
export const BURST_SECONDS = SILENCE_MS / 1000 + 2;

/** The most that one client may have sent which no tick has taken yet. */
export function eventWindow(limits: SendLimits): { readonly count: number; readonly bytes: number } {
  return { count: 1024, bytes: limits.messageBytes * 16 };
}
