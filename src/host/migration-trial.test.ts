import { describe, expect, it } from "vitest";
import { messageOf, TickworkError } from "../core/errors.ts";
import type { Entry } from "../core/simulation/frame.ts";
import type { Game } from "../core/simulation/game.ts";
import { OPEN_REALM } from "../game/room/fixtures/running-room.ts";
import { createRoomGame } from "../game/room/room-game.ts";
import { ViewFeed } from "../game/room/view-feed.ts";
import { defineWorld } from "../game/world/define-world.ts";
import { frame, join, leave, named, runnerFor, SEED, systemOf } from "../game/world/fixtures/worlds.ts";
import { createWorldGame } from "../game/world/world-game.ts";
import type { Guard } from "./authority.ts";
import { checkMigration } from "./migration-check.ts";
import { runWhole } from "./sliced.ts";

const unguarded: Guard = (run) => run();
const event = (id: string, data: unknown): Entry => ({ kind: "event", id, data });

/** A room that calls the handler of each input's kind, and `each` once a tick. */
const room = (first: object, handlers: any = {}, members = {}) =>
  createRoomGame(
    {
      init: () => structuredClone(first),
      tick(state, inputs, ctx) {
        handlers.each?.(state, ctx.tick);
        for (const input of inputs) handlers[input.kind]?.(state, input.data, input.from ?? input.id);
        return state;
      },
      ...members,
    },
    OPEN_REALM,
    {},
    ViewFeed,
  );

/** Plays the entries, one a tick, under the old code. Gives why the new code is refused, if it is. */
function refusal(game: Game, next: Game, entries: Entry[] = [], guard = unguarded, pending = {}) {
  const simulation = game.create(SEED);
  const play = { saved: simulation.save(), frames: entries.map((entry, tick) => frame(tick, entry)) };
  const present = new Set<string>();
  for (const each of play.frames) simulation.step(each);
  for (const { kind, id } of entries) {
    if (kind === "join") present.add(id);
    if (kind === "leave") present.delete(id);
  }
  const snapshot = { game, seed: SEED, saved: simulation.save(), nextTick: entries.length };
  try {
    runWhole(
      checkMigration(
        { ...snapshot, timers: [], requests: [], ...pending, present: [...present], recent: [play] },
        { game: next, describe: messageOf },
        guard,
      ),
    );
    return undefined;
  } catch (error: any) {
    if (error.code !== "migration-failed") throw error;
    return `${error.stage}: ${error.message}`;
  }
}

const fail = (message: string) => {
  throw new Error(message);
};

describe("new code is refused", () => {
  it("for a field that only `init` gives, with the `migrate` that then passes", () => {
    const counting = { each: (state) => (state.n += 1) };
    expect(refusal(room({}), room({ n: 0 }, counting))).toMatch(
      /^tick: .*`migrate: \(state\) => \({ n: 0, \.\.\.state }\)`.*state\.n is NaN/,
    );
    const migrate = (state) => ({ n: 0, ...state });
    expect(refusal(room({}), room({ n: 0 }, counting, { migrate }))).toBeUndefined();
  });

  it("for a field that only an event needs, though the room has had none", () => {
    const earning = { event: (state) => state.purse.gold++ };
    const [old, first] = [room({ gold: 5000 }), { purse: { gold: 0 } }];
    expect(refusal(old, room(first, earning))).toMatch(
      /^shape: .*lacks `purse`.*carry over what is in `gold`/,
    );
    expect(refusal(old, room({ gold: [] }))).toMatch(/^shape: .*carry over what is in `gold`/);
    expect(refusal(old, room({ gold: 0, gems: 0 }))).toMatch(/^shape: .*{ gems: 0, \.\.\.state }/);
    expect(refusal(old, room(first, earning, { migrate: (purse) => ({ purse }) }))).toBeUndefined();
    const each = (state) => (state.purse ??= { gold: state.gold });
    expect(refusal(old, room(first, { ...earning, each }))).toBeUndefined();
    expect(refusal(room({ turn: null }), room({ turn: "ann" }))).toBeUndefined();
  });

  it("for a timer or a reply that the room is waiting for", () => {
    const pending = { timers: [["flag", 9000]], requests: [{ id: "1", name: "rank" }] };
    const refusalOf = (old: object, next: object, entries: Entry[] = []) =>
      refusal(room({}, old), room({}, next), entries, unguarded, pending);
    const [timer, reply] = [() => fail("no flag"), () => fail("no rank")];
    expect(refusalOf({}, { timer })).toMatch(/^entry: .*the timer "flag".*no flag/);
    expect(refusalOf({}, { reply })).toMatch(/^entry: .*a reply to "rank".*no rank/);
    expect(refusalOf({ timer, reply }, { timer, reply })).toBeUndefined();
    // The last answer to such a request stands for the one to come.
    const earlier: Entry = { kind: "reply", id: "@server", request: "0", name: "rank", data: 7 };
    const counting = (state) => (state.n = (state.n ?? 0) + 1);
    const second = (state, data) => counting(state) > 1 && data && reply();
    expect(refusalOf({ reply: counting }, { reply: second }, [earlier])).toMatch(/no rank/);
  });

  it("for what it does only now and then", () => {
    const next = room({ n: 0 }, { each: (state, tick) => tick % 60 === 59 && state.n++ });
    expect(refusal(room({}), next)).toMatch(/^tick/);
  });

  it.each([
    ["is still there", []],
    ["has left", [leave("ann")]],
  ])("for a recent event, among many others, whose sender %s", (_, last) => {
    const old = room({ bag: [] }, { event: (state, { type }) => type === "loot" && state.bag.push(1) });
    const next = room(
      { bag: {} },
      { event: (state, { type }) => type === "loot" && state.bag.items.push(1) },
    );
    const chatter = Array.from({ length: 300 }, (_, n) => event("ann", { type: "say", n }));
    const entries = [join("ann"), ...chatter, event("ann", { type: "loot", pin: 1234 }), ...chatter, ...last];
    expect(refusal(old, next, entries)).toMatch(
      /^entry: .*the event { type: "loot", pin }.*`migrate\(state\)`/,
    );
  });

  it("for a move that can no longer be made, which is tried where it was made", () => {
    const marking = (mark) => ({ event: (state, cell) => !state.board[cell] && mark(state, cell) });
    const old = room(
      { board: [0, 0] },
      marking((state, cell) => (state.board[cell] = 1)),
    );
    const next = room(
      { board: [0, 0], moves: [] },
      marking((state, cell) => state.moves.push(cell)),
    );
    expect(refusal(old, next, [join("ann"), event("ann", 1)])).toMatch(/^entry: .*moves: \[\]/);
  });

  it("for a plain bug, which `migrate` would not mend", () => {
    const next = room({}, { event: () => fail("oops") });
    expect(refusal(room({}), next, [join("ann"), event("ann", 1)])).toMatch(/in a new room too.*oops/);
  });

  it("for a bug that only a room in play reaches, without blaming the state", () => {
    const joining = { join: (state) => state.n++ };
    const next = room({ n: 0 }, { ...joining, timer: (state) => state.n >= 2 && fail("oops") });
    const pending = { timers: [["bell", 9000]] };
    expect(refusal(room({ n: 0 }, joining), next, [join("ann"), join("bob")], unguarded, pending)).toMatch(
      /a bug in the new code\. If the old state is the cause.*oops/,
    );
  });

  it.each(["join", "leave", "closing"])("in an empty room, for a %s", (kind) => {
    const next = room({ seen: [] }, { [kind]: (state) => state.seen.push(1) });
    expect(refusal(room({}), next)).toMatch(`fails on a ${kind}`);
  });

  it("for a view", () => {
    const next = room({ hands: {} }, {}, { view: (state, id) => state.hands[id] ?? null });
    expect(refusal(room({}), next)).toMatch(/^view: .*hands: {}/);
  });

  it("for an endless loop, and for a `migrate` that throws", () => {
    const loop = () => {
      throw new TickworkError("tick-timeout", "stopped");
    };
    for (const kind of ["each", "join"])
      expect(refusal(room({}), room({}, { [kind]: loop }))).toMatch(/Mend the loop/);
    expect(refusal(room({}, { each: loop }), room({}, { each: loop }))).toBeUndefined();
    expect(refusal(room({}), room({}, {}, { migrate: () => fail("no") }))).toMatch(/^migrate: .*over: no/);
  });

  it("for a world that divides by a new field", () => {
    const world = (fields: string, update) => {
      const runner = runnerFor(`singletons: { Match: { ${fields} } }`);
      return createWorldGame(defineWorld({ runner, systems: [systemOf([named("Match")], update)] }));
    };
    const next = world(
      "pace: float32, laps: uint8",
      (_, { $arrays: { pace, laps } }) => (pace[0] /= laps[0]),
    );
    expect(
      refusal(
        world("pace: float32", () => {}),
        next,
      ),
    ).toMatch(/starts at 0.*`Match\.pace` is NaN/);
  });
});

describe("new code is not refused", () => {
  const claiming = (again) => ({
    event: (state, cell) => (state.board[cell] ? again() : state.board[cell]++),
  });
  const played = [join("ann"), event("ann", 1)];

  it("for an entry that either version, or only the new, fairly refuses in a later state", () => {
    const strict = room(
      { board: [0, 0] },
      claiming(() => fail("taken")),
    );
    expect(refusal(strict, strict, played)).toBeUndefined();
    expect(
      refusal(
        room(
          { board: [0, 0] },
          claiming(() => {}),
        ),
        strict,
        played,
      ),
    ).toBeUndefined();
  });

  it("for an accident that the old code has too", () => {
    const sloppy = () =>
      room(
        { board: [0, 0] },
        claiming(() => (null as any).x),
        { view: (state) => state.a.b },
      );
    expect(refusal(sloppy(), sloppy(), played)).toBeUndefined();
  });

  it("for the shape of players who have all left", () => {
    const version = (player, event) =>
      room(
        { players: {} },
        {
          join: (state, _, id) => (state.players[id] = player()),
          leave: (state, _, id) => delete state.players[id],
          event,
        },
      );
    const old = version(
      () => ({}),
      () => {},
    );
    const next = version(
      () => ({ hits: 0 }),
      (state, _, id) => (state.players[id].hits += 1),
    );
    expect(refusal(old, next, played)).toMatch(/^entry/);
    expect(refusal(old, next, [...played, leave("ann")])).toBeUndefined();
  });

  it("for a made-up join that lacks an account's data, or does not fit", () => {
    expect(refusal(room({}), room({}, { join: (state, data) => (state.name = data.name) }))).toBeUndefined();
    const runner = runnerFor("inputs: { Fire: }");
    const world = (maxPlayers) => createWorldGame(defineWorld({ runner, config: { maxPlayers } }));
    expect(refusal(world(2), world(1), [join("ann")])).toBeUndefined();
  });

  it("for an input that a world no longer has", () => {
    const world = (input) => createWorldGame(defineWorld({ runner: runnerFor(`inputs: { ${input}: }`) }));
    expect(refusal(world("Fire"), world("Shoot"), [join("ann"), event("ann", ["Fire", {}])])).toBeUndefined();
  });

  it("for a stall of the machine, which is thrown", () => {
    let calls = 0;
    const stalling: Guard = (run) => {
      if (++calls === 2) throw new TickworkError("interrupted", "stalled");
      return run();
    };
    expect(() => refusal(room({}), room({}), [], stalling)).toThrow("stalled");
  });
});

it("lets new code read more of a join's data than a rollback room journaled", () => {
  const reading = (sync, read) => room({}, { join: (state, data, id) => (state[id] = read(data)) }, { sync });
  const entries: Entry[] = [{ kind: "join", id: "ann", data: { name: "Ann" } }];
  const under = (sync) =>
    refusal(
      reading(sync, (data) => data.name),
      reading(sync, (data) => data.stats.level),
      entries,
    );
  expect([under("rollback"), under("state")]).toEqual([undefined, expect.stringMatching(/^entry: .*a join/)]);
});
