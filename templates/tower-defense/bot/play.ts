import type { Client } from "tickwork/client";
import { seatOf } from "tickwork/lifecycle";
import { distanceBetween, MAP_HEIGHT, MAP_WIDTH, type Point, SLOTS } from "../rules/map.ts";
import { type Pointer, type State, TICKS_PER_SECOND } from "../rules/state.ts";
import { choosePurchase } from "./strategy.ts";

/** Long enough for an order to show in the state, so that none is sent twice. */
const PAUSE_TICKS = 40;
/** The human gets first pick of the slots. */
const HEAD_START_TICKS = 3 * TICKS_PER_SECOND;

/** Plays through an ordinary client, as a person would: it points at a slot, then buys. Returns what stops it. */
export function playAsBot(client: Client<State, Pointer | null>): () => void {
  const hand: Point = { x: MAP_WIDTH / 2, y: MAP_HEIGHT / 2 };
  let goal: Point = { ...hand };
  let busyUntil = 0;

  return client.on("state", (state, tick) => {
    hand.x += (goal.x - hand.x) * 0.08;
    hand.y += (goal.y - hand.y) * 0.08;
    client.send({ x: Math.round(hand.x), y: Math.round(hand.y), bot: true });
    if (tick < busyUntil) return;

    const { shell } = state;
    const seat = seatOf(shell, client.id);
    if (seat === -1) return;
    if (shell.phase === "gathering" && !shell.seats[seat].ready) {
      client.sendEvent({ type: "ready" });
      busyUntil = tick + PAUSE_TICKS;
    }
    if (shell.phase !== "playing" || tick < shell.phaseSince + HEAD_START_TICKS) return;

    const order = choosePurchase(state, seat)?.order;
    if (!order) return;
    goal = { x: SLOTS[order.slot].x + 12, y: SLOTS[order.slot].y + 12 };
    if (distanceBetween(hand, goal) > 6) return;
    client.sendEvent(order);
    busyUntil = tick + PAUSE_TICKS;
  });
}
