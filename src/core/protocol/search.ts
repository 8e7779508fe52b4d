type Scalar = string | number | boolean | null;

/**
 * By the name of a room option, or a path in its status such as `"status.phase"`: the value that it must have, a list
 * of those that it may have, or a range.
 */
export type Filter = Readonly<
  Record<string, Scalar | readonly Scalar[] | { readonly min?: number; readonly max?: number }>
>;

/** Players who queue together. Each gives the same unguessable `key` and the same `size`. */
export interface Party {
  readonly key: string;
  readonly size: number;
}

/**
 * How the server is to choose a client's room.
 * - `"private"`: a new room, whose key is a code to pass to friends.
 * - `"listed"`: a new room that listings and quick match show.
 * - `"quick"`: the fullest listed room with a free place and the same options, or options that fit `where`; or else a new one.
 * - `"queue"`: waits for players of a like rating who ask for the same options.
 */
export type Search =
  | { readonly kind: "private" | "listed" }
  | { readonly kind: "quick"; readonly where?: Filter }
  | { readonly kind: "queue"; readonly party?: Party };

/** How a wait in the queue is going. */
export interface Waiting {
  readonly waitedMs: number;
  /** Those in the queue with the same options, this player included. */
  readonly players: number;
  /** The members of its party who have yet to come. */
  readonly missing: number;
}

/** A room that anyone may find. */
export interface ListedRoom<Options = unknown, Status = unknown> {
  readonly key: string;
  readonly peers: number;
  readonly maxPeers: number;
  readonly options: Options;
  /** What the game's `listing` returned. Absent while the room has no state, or if `listing` failed. */
  readonly status?: Status;
  /** Present while the room refuses new players. */
  readonly isLocked?: true;
}

/** A listing as a watcher is sent it. A number stands for the room at that place in the one before. */
export type ListingUpdate = readonly (ListedRoom | number)[];

/** Which rooms a listing shows. */
export interface RoomQuery {
  readonly where?: Filter;
  /** Only rooms that have a free place and are not locked. */
  readonly open?: boolean;
  /** Default 50, at most 500. */
  readonly limit?: number;
}
