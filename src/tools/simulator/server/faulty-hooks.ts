import type { Clock } from "../../../runtime/clock.ts";
import type { RequestHandlers, RoomHooks } from "../../../runtime/hooks.ts";
import { sleep } from "../../../runtime/timers.ts";
import type { Draws } from "../draws.ts";
import { MAIN_GAME, secretOf } from "./rules.ts";
import type { HookCall, Trace } from "./trace.ts";

/** An author's hooks, in front of a database that is sometimes down and sometimes never answers. */
export class FaultyHooks {
  throwUntilMs = 0;
  hangUntilMs = 0;

  constructor(
    private readonly clock: Clock,
    private readonly draws: Draws,
    private readonly trace: Trace,
  ) {}

  /** For one process, which they die with. */
  on(process: Clock): { hooks: RoomHooks; requests: RequestHandlers } {
    const query = async (game: string): Promise<void> => {
      const nowMs = game === MAIN_GAME ? this.clock.now() : Infinity;
      if (nowMs < this.hangUntilMs) await new Promise(() => {});
      await sleep(process, this.draws.pick([0, 2, 30]));
      if (nowMs < this.throwUntilMs) throw new Error("The simulated database is down.");
    };
    const save = async (game: string, id: string, roomId: string, data: unknown): Promise<void> => {
      const call = { atMs: this.clock.now(), id, roomId, data: data as HookCall["data"], isResolved: false };
      this.trace.hookCalls.push(call);
      await query(game);
      call.isResolved = true;
    };
    const requests: RequestHandlers = {
      Echo: ({ note }: { note: number }, { id, roomId, game }) => {
        this.trace.requestCalls.push({ atMs: this.clock.now(), id, roomId, note });
        return query(game);
      },
    };
    const hooks: RoomHooks = {
      async authenticate({ token, game }) {
        await query(game);
        return { id: `account ${token}`, data: { account: Number(token), secret: secretOf(Number(token)) } };
      },
      admit: ({ game }) => query(game).then(() => true),
      onPlayerLeave: () => query(MAIN_GAME),
      onReport: ({ game, id, roomId, data }) => save(game, id, roomId, data),
      onMatchEnd: ({ game, id, roomId, result }) => save(game, id, roomId, result),
    };
    return { hooks, requests };
  }
}
