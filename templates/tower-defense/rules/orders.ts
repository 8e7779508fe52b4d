import type { Ctx } from "tickwork";
import { MAP_HEIGHT, MAP_WIDTH, SLOTS } from "./map.ts";
import type { Notice, Pointer, State, Tower } from "./state.ts";
import { refundFor, TOWERS, type TowerKind } from "./units.ts";
import { secondsToWave } from "./waves.ts";

/** What a player sends on the reliable lane, besides "ready" and "restart", which are about seats. */
export type Order =
  | { type: "build"; slot: number; kind: TowerKind }
  /** Names the level to reach, so that two players who click at once pay once. */
  | { type: "upgrade"; slot: number; level: number }
  | { type: "sell"; slot: number }
  /** Starts the next wave now, for gold. */
  | { type: "hurry" };

export const GOLD_PER_SECOND_HURRIED = 2;

// A client can send anything at all, so nothing is used before it has been through one of these two.

export function parseOrder(data: unknown): Order | null {
  const { type, slot, kind, level } = fieldsOf(data);
  if (type === "hurry") return { type };
  if (typeof slot !== "number" || !Number.isInteger(slot) || slot < 0 || slot >= SLOTS.length) return null;
  if (type === "build" && (kind === "archer" || kind === "cannon")) return { type, slot, kind };
  if (type === "upgrade" && typeof level === "number") return { type, slot, level };
  return type === "sell" ? { type, slot } : null;
}

export function parsePointer(data: unknown): Pointer | null {
  const { x, y, bot } = fieldsOf(data);
  if (typeof x !== "number" || typeof y !== "number" || !Number.isFinite(x + y)) return null;
  return { x: wholeUpTo(x, MAP_WIDTH), y: wholeUpTo(y, MAP_HEIGHT), bot: bot === true };
}

export function towerAt(state: Pick<State, "towers">, slot: number): Tower | undefined {
  return state.towers.find((tower) => tower.slot === slot);
}

/** Does what a seated player asked, or says why not. */
export function carryOut(state: State, seat: number, order: Order, ctx: Ctx): void {
  const reason = attempt(state, seat, order, ctx.tick);
  if (reason) ctx.emit({ type: "refused", seat, reason } satisfies Notice);
}

function attempt(state: State, seat: number, order: Order, tick: number): string | null {
  if (order.type === "hurry") {
    state.gold += secondsToWave(state, tick) * GOLD_PER_SECOND_HURRIED;
    state.waveStartsAt = Math.min(state.waveStartsAt, tick);
    return null;
  }
  const tower = towerAt(state, order.slot);
  if (order.type === "build") {
    const { slot, kind } = order;
    if (tower) return "There is a tower there already";
    if (!pay(state, seat, TOWERS[kind].levels[0].price)) return "Not enough gold";
    state.towers.push({
      slot,
      kind,
      level: 0,
      builder: seat,
      readyAt: tick,
      landsAt: -1,
      targetId: 0,
      targetDistance: 0,
    });
    return null;
  }
  if (!tower) return "That tower has gone";
  if (order.type === "sell") {
    state.gold += refundFor(tower.kind, tower.level);
    state.towers.splice(state.towers.indexOf(tower), 1);
    return null;
  }
  const next = TOWERS[tower.kind].levels[tower.level + 1];
  if (!next || order.level !== tower.level + 1) return "That tower is upgraded already";
  if (!pay(state, seat, next.price)) return "Not enough gold";
  tower.level += 1;
  return null;
}

function pay(state: State, seat: number, price: number): boolean {
  if (state.gold < price) return false;
  state.gold -= price;
  state.scores[seat].spent += price;
  return true;
}

export function fieldsOf(data: unknown): Record<string, unknown> {
  return typeof data === "object" && data !== null ? (data as Record<string, unknown>) : {};
}

function wholeUpTo(value: number, most: number): number {
  return Math.min(Math.max(Math.round(value), 0), most);
}
