import { deriveSeed } from "../../adapters/simulated/seed.ts";
import { copyState } from "../../core/codec/plain.ts";
import { type Emitted, type LeaveReason, SERVER_ID } from "../../core/simulation/frame.ts";
import type { Ctx, Input } from "../../game/room/contract.ts";
import { TickContexts } from "../../game/room/tick-context.ts";

export interface TestCtx extends Ctx {
  /** What `emit` was given, in order. */
  readonly emitted: unknown[];
  /** What `emitTo` was given, in order. */
  readonly emittedTo: { readonly id: string; readonly event: unknown }[];
}

/**
 * A real `ctx`, for calling `tick` by hand. Its draws are those of a match with the same seed.
 * @example
 * const ctx = createCtx({ tick: 60 });
 * room.tick({ taps: 0 }, [inputs.event("ann", "tap")], ctx);
 * expect(ctx.emitted).toEqual([{ taps: 1 }]);
 */
export function createCtx({
  tick = 0,
  tickRate = 60,
  seed = 1,
  now = 0,
  online,
  seen,
}: {
  readonly tick?: number;
  readonly tickRate?: number;
  readonly seed?: number | string;
  readonly now?: number;
  /** Default: everyone. */
  readonly online?: readonly string[];
  /** What `seenBy` returns a copy of. */
  readonly seen?: unknown;
} = {}): TestCtx {
  const contexts = new TickContexts(deriveSeed(seed, "room"), { tickRate, sync: "state" });
  if (seen !== undefined) contexts.seenAt = () => copyState(seen);
  const sent: Emitted[] = [];
  return {
    ...contexts.open(
      {
        tick,
        entries: [],
        skipped: false,
        facts: { clock: [tick, now, 0], online: online && new Set(online) },
      },
      sent,
    ),
    get emitted() {
      return sent.flatMap(({ json, to }) => (to === undefined ? [JSON.parse(json)] : []));
    },
    get emittedTo() {
      return sent.flatMap(({ json, to }) =>
        to === undefined || to === SERVER_ID ? [] : [{ id: to, event: JSON.parse(json) }],
      );
    },
  };
}

type Entry<Kind, Data = never> = Extract<Input<Data, Data>, { kind: Kind }>;

/**
 * Makes the entries of a tick's `inputs`.
 * @example room.tick({ taps: 0 }, [inputs.join("ann"), inputs.event("ann", "tap")], createCtx());
 */
export const inputs = {
  timer: (name: string): Entry<"timer"> => ({ kind: "timer", name }),
  join: (id: string): { kind: "join"; id: string } => ({ kind: "join", id }),
  leave: (id: string, reason: LeaveReason = "left"): Entry<"leave"> => ({ kind: "leave", id, reason }),
  event: <Action>(from: string, data: Action): Entry<"event", Action> => ({ kind: "event", from, data }),
  input: <Cmd>(from: string, data: Cmd): Entry<"input", Cmd> => ({ kind: "input", from, data }),
} as const;
