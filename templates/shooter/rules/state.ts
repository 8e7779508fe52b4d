import type { Mind } from "../server/bots.ts";
import type { WeaponKind } from "./balance.ts";

export interface Point {
  x: number;
  y: number;
}

export interface Ray {
  angle: number;
  reach: number;
  /** Whom it stopped at. */
  struck: string | null;
}

export interface Fighter extends Point {
  id: string;
  name: string;
  isBot: boolean;
  color: number;
  vx: number;
  vy: number;
  aim: number;
  /** 0 before it first plays, and after each death. It then watches from where it is. */
  health: number;
  weapon: WeaponKind;
  ammo: number;
  /** Its last shot. Pages draw shots from this and not from events, so only those nearby are told of one. */
  shot: { count: number; weapon: WeaponKind; rays: Ray[] };
  /** When it can next fire. */
  readyTick: number;
  dashTick: number;
  hurtTick: number;
  shieldEndTick: number;
  score: number;
  rank: number;
  /** Kills in this life. */
  streak: number;
  death: { tick: number; by: string; name: string; weapon: WeaponKind } | null;
}

export type PickupKind = "health" | Exclude<WeaponKind, "blaster">;

export interface Pickup extends Point {
  id: number;
  kind: PickupKind;
  readyTick: number;
}

export type Leader = Pick<Fighter, "id" | "name" | "isBot" | "color" | "score">;

export interface State {
  fighters: Fighter[];
  pickups: Pickup[];
  /** What everyone knows, however far away. `crown` is where the leader is. */
  board: { leaders: Leader[]; crown: Point | null };
  /** How many bots play. */
  bots: number;
  /** By bot. No page is sent any. */
  minds: Record<string, Mind>;
}

/** The held input: the direction to run in, each part from -1 to 1, and the aim in radians. */
export interface Command {
  moveX: number;
  moveY: number;
  aim: number;
  isFiring: boolean;
}

/** `fire` is one pull of the trigger, which may be too short to be held for a tick. */
export type Action = { type: "play"; name: string } | { type: "fire"; aim: number } | { type: "dash" };

/** What a player is told of its own doings. */
export type News =
  | { type: "hit"; victim: string; damage: number }
  | { type: "kill"; name: string; points: number; streak: number }
  | { type: "pickup"; kind: PickupKind };

/** What the room's `history` keeps of a fighter. */
export type Target = Pick<Fighter, "id" | "x" | "y">;

export const isAlive = (fighter: Fighter): boolean => fighter.health > 0;

export const distance = (a: Point, b: Point): number => Math.sqrt((a.x - b.x) ** 2 + (a.y - b.y) ** 2);

export const angleTo = (from: Point, to: Point): number => Math.atan2(to.y - from.y, to.x - from.x);

export const clamp = (value: number, least: number, most: number): number =>
  Math.min(Math.max(value, least), most);
