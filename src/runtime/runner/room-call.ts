import type { KickOptions } from "../../core/simulation/effect.ts";
import type { Force, ProfileKey } from "../profiles/profile-entry.ts";
import type { Arrival, ReturningHello } from "../transfers/transfer-entries.ts";

/** How far the question "is this account still playing here?" has got. */
export interface SeatCheck {
  /** The room's tick when it was first asked. */
  readonly tick?: number;
  readonly isPlaying?: boolean;
}

/** What a room can be asked from any node, and what it answers. Both are JSON. What a call changes is durable by then. */
interface Calls {
  /** `saved` is base64. */
  state: { given: object; answer: { readonly code: string; readonly saved: string } };
  kick: { given: KickOptions & { readonly player: string }; answer: undefined };
  seat: { given: SeatCheck & { readonly account: string }; answer: SeatCheck };
  /** The answer says whether the room keeps the profile, since its player is there. */
  release: { given: ProfileKey & { readonly version: number; readonly force: Force }; answer: boolean };
  /** It throws if the page's player is on the way out, as the store may not have its forward yet. */
  return: { given: { readonly player: string; readonly hello: ReturningHello }; answer: undefined };
  /** These two make the room if there is none. */
  reserve: { given: { readonly arrival: Arrival }; answer: undefined };
  arrive: { given: { readonly arrival: Arrival }; answer: undefined };
}

export type RoomCall = { [Kind in keyof Calls]: { readonly kind: Kind } & Calls[Kind]["given"] }[keyof Calls];

export type AnswerTo<Call extends RoomCall> = Calls[Call["kind"]]["answer"];
