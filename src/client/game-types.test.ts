import { expectTypeOf, it } from "vitest";
import type { ListedRoom } from "../core/protocol/search.ts";
import type { Opening } from "../core/simulation/game.ts";
import type { Ctx, Input, Room } from "../game/room/contract.ts";
import { defineWorld } from "../game/world/define-world.ts";
import type { Move } from "../game/world/fixtures/code-gen/core.ts";
import { SkirmishRunner } from "../game/world/fixtures/code-gen/runner.ts";
import { defineConfig } from "../runtime/config.ts";
import { type createMatch, inputs, type loadGame } from "../tools/testing/index.ts";
import type { AddRPC } from "./client.ts";
import type { connect } from "./connect.ts";
import type { ActionOf, CmdOf, ResultOf } from "./game-types.ts";
import type { ListedRoomOf } from "./list-rooms.ts";
import type { createRoomHandle } from "./react/room-handle.ts";

// These are checked by `npm run typecheck`.

type Guess = { type: "guess"; text: string };

const quiz = {
  tick(guesses, entries) {
    for (const entry of entries) if (entry.kind === "event") guesses.push(entry.data.text);
    return guesses;
  },
} satisfies Room<string[], { x: number }, Guess>;

it("types both lanes from a room, for a page, React and the test kit", () => {
  type Sends = (event: Guess) => void;
  expectTypeOf<CmdOf<typeof quiz>>().toEqualTypeOf<{ x: number }>();
  expectTypeOf<Awaited<ReturnType<typeof connect<typeof quiz>>>["sendEvent"]>().toEqualTypeOf<Sends>();
  expectTypeOf<ReturnType<typeof createRoomHandle<typeof quiz>>["sendEvent"]>().toEqualTypeOf<Sends>();
  const join = async (create: typeof createMatch, load: typeof loadGame) =>
    create(await load<typeof quiz>("")).join();
  expectTypeOf<Awaited<ReturnType<typeof join>>["sendEvent"]>().toEqualTypeOf<Sends>();
  quiz.tick([], [inputs.join("ann"), inputs.event("ann", { type: "guess", text: "owl" })]);
});

it("types a listing from a room or a world, or from the options alone", () => {
  const race = {
    init: ({ options }: Opening<{ laps: number }>) => ({ ...options, lap: 0 }),
    listing: ({ lap }) => ({ lap }),
    tick: (state) => state,
  } satisfies Room<{ laps: number; lap: number }>;
  expectTypeOf<ListedRoomOf<typeof race>>().toEqualTypeOf<ListedRoom<{ laps: number }, { lap: number }>>();
  const world = defineWorld({
    runner: SkirmishRunner,
    systems: [],
    listing: (core) => core.entities.isAlive(0),
  });
  expectTypeOf<ListedRoomOf<typeof world>["status"]>().toEqualTypeOf<boolean | undefined>();
  expectTypeOf<ListedRoomOf<{ map: string }>>().toEqualTypeOf<ListedRoom<{ map: string }>>();
});

it("leaves events unknown in a room that gives them no type", () => {
  expectTypeOf<ActionOf<Room<string[], { x: number }>>>().toBeUnknown();
  expectTypeOf<ActionOf<{ tick(state: number): number }>>().toBeUnknown();
});

it("takes a boolean for a field of a world's input", () => {
  const send = (addRPC: AddRPC, input: typeof Move) => {
    addRPC(input, { x: true });
    // @ts-expect-error: text is no number
    addRPC(input, { x: "1" });
  };
  expectTypeOf(send).returns.toBeVoid();
});

it("types requests and results, which flow from the room to the config and the page", () => {
  interface Types {
    requests: { buy(order: { item: string }): { price: number } };
    announce: { winner: string };
  }
  const takesAny = (_ctx: Ctx, _inputs: Input[]) => {};
  const room = {
    tick(state, inputs, ctx) {
      ctx.request("buy", { item: "sword" });
      // @ts-expect-error
      ctx.request("sell", { item: "sword" });
      // @ts-expect-error
      ctx.request("buy");
      for (const input of inputs)
        if (input.kind === "reply" && input.error === undefined)
          expectTypeOf(input.data).toEqualTypeOf<{ price: number }>();
      takesAny(ctx, inputs);
      return state;
    },
  } satisfies Room<number, unknown, unknown, Types>;
  expectTypeOf<ResultOf<typeof room>>().toEqualTypeOf<{ winner: string }>();
  defineConfig<typeof room>({ requests: { buy: async ({ item }) => ({ price: item.length }) } });
  // @ts-expect-error
  defineConfig<typeof room>({ requests: { buy: () => ({ price: "free" }) } });
  // @ts-expect-error
  defineConfig<typeof room>({ requests: {} });
  defineConfig({ requests: { any: ({ item }: { item: string }, { key }) => item + key } });
});

it("gives a follower's instances their methods only if it passes the classes", () => {
  class Hero {
    hp = 1;
    at = new Float32Array(2);
    hurt() {}
  }
  const room = {
    classes: { Hero },
    tick: (heroes) => heroes,
  } satisfies Room<Map<string, Hero[]>>;
  const predicted = { ...room, predict: true } satisfies Room<Map<string, Hero[]>>;
  async function page(join: typeof connect) {
    const bare = await join<typeof room>();
    expectTypeOf(bare.state).toEqualTypeOf<Map<string, { hp: number; at: Float32Array<ArrayBuffer> }[]>>();
    const whole = await join<typeof room>(undefined, { classes: { Hero } });
    expectTypeOf(whole.state).toEqualTypeOf<Map<string, Hero[]>>();
    expectTypeOf((await join<typeof predicted>()).state).toEqualTypeOf<Map<string, Hero[]>>();
  }
  expectTypeOf(page).toBeFunction();
});
