import type { Party } from "../../core/protocol/search.ts";
import type { Entrant } from "./pairing.ts";

/** A player's one entry in a game's queue. Every change checks what was there, so it is matched at most once. */
export interface Ticket {
  /** `"away"`: its link is gone, and it keeps its waiting time for a while. `"seated"`: it has reached its match. */
  readonly state: "waiting" | "away" | "matched" | "seated";
  /** The client, and which of its links. */
  readonly instance: string;
  readonly attempt: number;
  /** The room options, as `poolOf` writes them. */
  readonly pool: string;
  readonly sinceMs: number;
  readonly rating: number;
  readonly party?: Party;
  /** The user's trusted data, for the roster. */
  readonly data?: unknown;
  /** Its match's room. */
  readonly key?: string;
}

/** A ticket as it was read from the store. */
export interface Filed extends Ticket {
  readonly id: string;
  readonly json: string;
}

export interface Group extends Entrant {
  /** The longest waiting first. */
  readonly members: readonly Filed[];
}

/** Those who wait with the same options. */
export interface Pool {
  players: number;
  /** Lone players, and parties that are all here. */
  readonly groups: Group[];
  /** For each member of another party, how many are not. */
  readonly missing: Map<string, number>;
}

export function readTicket({ id, json }: { readonly id: string; readonly json: string }): Filed {
  return { ...JSON.parse(json), id, json };
}

/** Sorts the waiting into pools and parties, the same way on every node. */
export function poolsOf(tickets: Iterable<Filed>, nowMs: number): Map<string, Pool> {
  const pools = new Map<string, Pool>();
  const gathering = new Map<string, Filed[]>();
  const waiting = [...tickets].filter(({ state }) => state === "waiting");
  for (const ticket of waiting.sort((a, b) => a.sinceMs - b.sinceMs || (a.id < b.id ? -1 : 1))) {
    const pool: Pool = pools.get(ticket.pool) ?? { players: 0, groups: [], missing: new Map() };
    pools.set(ticket.pool, pool);
    pool.players++;
    const { key, size = 1 } = ticket.party ?? {};
    const name = size > 1 ? JSON.stringify([ticket.pool, key, size]) : "";
    const members = [...(gathering.get(name) ?? []), ticket];
    if (members.length < size) {
      gathering.set(name, members);
      continue;
    }
    gathering.delete(name);
    const rating = members.reduce((sum, member) => sum + member.rating / size, 0);
    // A party's wait starts when its last member comes.
    pool.groups.push({ members, size, rating, waitedMs: nowMs - ticket.sinceMs });
  }
  for (const members of gathering.values()) {
    for (const { id, pool, party } of members)
      pools.get(pool)?.missing.set(id, (party as Party).size - members.length);
  }
  return pools;
}
