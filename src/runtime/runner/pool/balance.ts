import type { MemberKind, PlacedRoom, PoolMember } from "./pool-member.ts";

/** When each worker of a kind is busier than this, another is started. */
export const FULL = 0.5;
/** One that is busier than this gives rooms up, to one that is less busy by `WORTH_MOVING`. */
const OVERLOADED = 0.75;
const WORTH_MOVING = 0.25;
/** Of a worker's rooms, at one report of its load. */
const MOST_MOVED = 0.2;

/** Load is reported late, so between workers that are much alike the count of rooms decides. */
export function leastLoaded(members: readonly PoolMember[]): PoolMember | undefined {
  const grade = ({ busy }: PoolMember): number => Math.floor(busy / WORTH_MOVING);
  return members.toSorted((a, b) => grade(a) - grade(b) || a.rooms.size - b.rooms.size).at(0);
}

/** The rooms that belong in another kind of worker. Heavy rooms that have one to themselves hold nobody up. */
export function misplacedRooms(member: PoolMember, kindOf: (room: PlacedRoom) => MemberKind): PlacedRoom[] {
  const misplaced = movableRooms(member).filter((room) => kindOf(room) !== member.kind);
  return member.kind === "light" && misplaced.length === member.rooms.size ? [] : misplaced;
}

/** The rooms that an overloaded worker should give up, given where they would go. */
export function excessRooms(member: PoolMember, alternative: PoolMember): PlacedRoom[] {
  const gap = member.busy - alternative.busy;
  if (member.busy < OVERLOADED || gap < WORTH_MOVING) return [];
  const active = movableRooms(member).filter(({ status }) => status?.isActive);
  const count = Math.round(active.length * Math.min(MOST_MOVED, gap / 2));
  // A room that is most of the load would only take the overload with it.
  return active.slice(active.length - Math.max(count, member.busy / active.length < gap ? 1 : 0));
}

function movableRooms({ rooms }: PoolMember): PlacedRoom[] {
  return [...rooms.values()].filter(({ status }) => status && !status.isParting);
}
