/* What the page is told of a room's timers, requests, profiles, sleep and rewinds, as JSON. */
import type { Rewind, Wakefulness } from "../../../runtime/runner/room-tap.ts";

export const ACTIVITY_TABS = ["Timers", "Requests", "Profiles", "Sleep", "Rewinds"] as const;
export type ActivityTab = (typeof ACTIVITY_TABS)[number];

/** A tick, and its `ctx.now`. */
export interface Moment {
  readonly tick: number;
  readonly atMs: number;
}

/** Something that held from one tick until another. It has `to` and `end` once it is over. */
export interface Span<Value, End> {
  readonly value: Value;
  readonly from: Moment;
  readonly to?: Moment;
  readonly end?: End;
}

/** Spans as they stood after one tick. Both lists are cut short. */
export interface SpansView<Value, End> {
  readonly open: readonly Span<Value, End>[];
  readonly openCount: number;
  /** Newest first. */
  readonly closed: readonly Span<Value, End>[];
  /** Whether some of that tick's have been forgotten. */
  readonly isPartial: boolean;
}

export interface TimerValue {
  readonly name: string;
  /** In a world: the fields of its input, as JSON. */
  readonly data?: string;
  readonly dueAtMs: number;
}

export type TimerEnd = "fired" | "threw" | "moved" | "cleared";

export interface RequestValue {
  /** As the game has it. */
  readonly id: string;
  readonly name: string;
  /** As JSON. */
  readonly data: string;
  /** A transfer's player: an id, or a world's slot. */
  readonly peer?: string | number;
}

export interface RequestEnd {
  readonly state: "answered" | "failed" | "moved" | "dropped";
  /** The answer as JSON, or the error. */
  readonly text?: string;
  /** What its reply made the tick throw. */
  readonly thrown?: string;
}

export interface ProfileValue {
  readonly player: string;
  /** Absent for a new player. */
  readonly json?: string;
  /** Whether a tick saved it. Otherwise it is as the room took it from the store. */
  readonly isSaved: boolean;
}

export type ProfileEnd = "replaced" | "released";

export interface RewindValue extends Omit<Rewind, "entry"> {
  /** Its place among the rewinds of its tick. */
  readonly index: number;
  readonly sender: string;
  readonly kind: "event" | "input";
  readonly data: string;
}

/** What ended a sleep, in words that its player's name may follow. */
export interface Waker {
  readonly cause: string;
  readonly player?: string;
}

export interface SleepView {
  readonly state: Wakefulness;
  /** Since when it has been asleep, or else awake. */
  readonly since?: Moment;
  readonly nextTimer?: TimerValue;
  readonly requestCount: number;
  /** Its sleeps so far, each with what ended it. */
  readonly sleeps: SpansView<null, Waker>;
}

/** One room after one tick. Of the panels, only the one that was asked for is there. */
export interface ActivityView {
  /** Those that apply to this room. */
  readonly tabs: readonly ActivityTab[];
  readonly tick: number;
  /** That tick's `ctx.now`, or for the present the wall clock. */
  readonly nowMs?: number;
  readonly timers?: SpansView<TimerValue, TimerEnd>;
  readonly requests?: SpansView<RequestValue, RequestEnd>;
  readonly profiles?: SpansView<ProfileValue, ProfileEnd> & { readonly name?: string };
  readonly sleep?: SleepView;
  readonly rewinds?: SpansView<RewindValue, null> & {
    readonly maxRewindMs?: number;
    readonly nextTick?: number;
  };
}

/** What a shooter saw, what the server rewound to, and what was true as the shot's tick began. */
export interface Sights<Value> {
  readonly seen?: Value;
  readonly rewound?: Value;
  readonly present?: Value;
}

export type Point = readonly [across: number, down: number];

export interface RewindComparison {
  /** False if the shooter saw a prediction, or a tick that the log no longer has. */
  readonly hasSeen: boolean;
  /** The values that are not the same in all three. Those that the server had otherwise than the shooter come first. */
  readonly fields: readonly (Sights<string> & { readonly path: string; readonly differs: boolean })[];
  readonly fieldCount: number;
  /** Whatever has a place, on two axes with these names. */
  readonly places: readonly (Sights<Point> & { readonly path: string })[];
  readonly axes: readonly [across: string, down: string];
}
