import type { Ctx, Room } from "tickwork";

const SIZE = 600;
const SPEED = 200;
const REACH = 28;
const DASH_TICKS = 12;
const REST_TICKS = 60;

export interface Point {
  x: number;
  y: number;
}

export interface Player extends Point {
  id: string;
  hue: number;
  score: number;
  dashedAtTick: number;
}

export interface State {
  players: Player[];
  coin: Point;
}

export default {
  init: () => ({ players: [], coin: { x: SIZE / 2, y: SIZE / 2 } }),

  tick(state, inputs, ctx) {
    for (const input of inputs) {
      if (input.kind === "join") {
        const hue = Math.floor(ctx.random() * 360);
        state.players.push({ id: input.id, ...anywhere(ctx), hue, score: 0, dashedAtTick: -REST_TICKS });
      } else if (input.kind === "leave") {
        state.players = state.players.filter(({ id }) => id !== input.id);
      } else if (input.kind === "input" || input.kind === "event") {
        const player = state.players.find(({ id }) => id === input.from);
        if (!player) continue;
        if (input.kind === "input") move(player, input.data, ctx);
        else if (input.data === "dash") dash(player, ctx);
      }
    }

    const finder = state.players.find(({ x, y }) => Math.hypot(x - state.coin.x, y - state.coin.y) < REACH);
    if (finder) {
      finder.score++;
      state.coin = anywhere(ctx);
    }
    return state;
  },
} satisfies Room<State, Point>;

function move(player: Player, target: Point, ctx: Ctx): void {
  // A client can send anything, whatever the types say.
  if (!Number.isFinite(target?.x) || !Number.isFinite(target?.y)) return;
  const dx = clamp(target.x) - player.x;
  const dy = clamp(target.y) - player.y;
  const step = SPEED * ctx.dt * (ctx.tick - player.dashedAtTick < DASH_TICKS ? 3 : 1);
  const share = Math.min(1, step / Math.hypot(dx, dy));
  player.x += dx * share;
  player.y += dy * share;
}

function dash(player: Player, ctx: Ctx): void {
  if (ctx.tick - player.dashedAtTick >= REST_TICKS) player.dashedAtTick = ctx.tick;
}

function anywhere(ctx: Ctx): Point {
  const coordinate = () => REACH + ctx.random() * (SIZE - 2 * REACH);
  return { x: coordinate(), y: coordinate() };
}

function clamp(coordinate: number): number {
  return Math.max(0, Math.min(SIZE, coordinate));
}
