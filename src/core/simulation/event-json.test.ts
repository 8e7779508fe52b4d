import { createMatch } from "tickwork/testing";
import { expect, it } from "vitest";
import { openBundle } from "../../adapters/node/loader/open-bundle.ts";
import { eventsOf, gameFrom, MODES, skirmishGame } from "../../host/fixtures/matches.ts";
import { eventJson } from "./event-json.ts";
import { REVISION, REVISION_EXPORT } from "./revision.ts";

class Move {
  from = "e2";
  get hidden() {
    return 1;
  }
}

it("writes what JSON.stringify writes", () => {
  const shared = { n: 1 };
  const values = [
    new Move(),
    { a: undefined, b: Number.NaN, c: () => 1, d: Symbol(), e: -0, "f\n": "\ud800" },
    [undefined, () => 1, new Array(2), shared, shared],
    [new Date(0), new Map([[1, 2]]), new Uint8Array(2), new Error("x"), Object.create(null)],
    [Object(1), Object("s"), Object(false)],
    {
      key: { toJSON: (key: string) => key },
      list: [{ toJSON: (key: string) => key }],
      gone: { toJSON() {} },
    },
    JSON.parse('{"__proto__":{"a":1}}'),
  ];
  for (const value of values) expect(eventJson(value, "event")).toBe(JSON.stringify(value));
});

it("keeps infinities, and writes null for what has no JSON", () => {
  expect(JSON.parse(eventJson([Infinity, -Infinity], "event"))).toEqual([Infinity, -Infinity]);
  expect(eventJson(undefined, "event")).toBe("null");
});

it("names the place of a cycle or a bigint", () => {
  const loop: any = { list: [{}] };
  loop.list[0].owner = loop;
  expect(() => eventJson(loop, "event")).toThrow("event.list[0].owner is a cycle: it leads back to event.");
  expect(() => eventJson({ a: {}, gold: [1n] }, "report")).toThrow("report.gold[0] is a bigint");
});

it.each(MODES)("lets a room emit, report and end with a class instance ($mode)", async (mode) => {
  const game = await gameFrom(`class Move { san = "e4"; score = NaN; }
    export default { tick(s = 0, inputs, ctx) {
      if (inputs.some((i) => i.kind === "event")) for (const send of [ctx.emit, ctx.report, ctx.end]) send(new Move());
      return s;
    } }`);
  const match = createMatch(game, mode);
  const ann = await match.join();
  const heard = eventsOf(ann);
  ann.sendEvent(1);
  await match.run(10);
  const move = { san: "e4", score: null };
  expect([heard, match.reports, match.end?.result, match.faults]).toEqual([[move], [move], move, []]);
});

it("lets a world report a class instance, and names a signal's bigint", async () => {
  const game = await gameFrom(`import world from ${JSON.stringify(skirmishGame.bundle.entry)};
    import { ECSSignal, ECSSystem, Match, Signal } from "tickwork";
    class Score { points = new Uint8Array([1, 2]); }
    @ECSSignal() class Paid extends Signal<unknown> {}
    @ECSSystem() class Scorer {
      constructor(private match: Match, private paid: Paid) {}
      update(tick) {
        if (tick === 2) this.match.report(new Score());
        if (tick === 3) this.paid.emit(tick, { gold: 1n });
      }
    }
    export default { ...world, systems: [Scorer], signals: [Paid] };`);
  const match = createMatch(game);
  await match.join();
  await match.run(5);
  expect(match.reports).toEqual([{ points: [1, 2] }]);
  expect(match.faults).toMatchObject([{ message: expect.stringContaining("Paid's data.gold is a bigint") }]);
});

it("refuses a Map in a world's signal, report or result, but for a signal in code of revision 1", async () => {
  const { bundle } = await gameFrom(`import world from ${JSON.stringify(skirmishGame.bundle.entry)};
    import { ECSSignal, ECSSystem, Match, Signal } from "tickwork";
    @ECSSignal() class Paid extends Signal<unknown> {}
    @ECSSystem() class Scorer {
      constructor(private match: Match, private paid: Paid) {}
      update(tick) {
        const gold = new Map([["ann", 1]]);
        if (tick === 0) this.paid.emit(tick, gold);
        if (tick === 1) this.match.report({ gold });
        if (tick === 2) this.match.end({ gold });
      }
    }
    export default { ...world, systems: [Scorer], signals: [Paid] };`);
  const outcomes = async (code: string) => {
    const { game } = await openBundle({ ...bundle, code });
    return [0, 1, 2].map((tick) => {
      try {
        return game.create(new Uint8Array(16)).step({ tick, entries: [], skipped: false })[0].json;
      } catch (thrown) {
        return (thrown as Error).message.split(",")[0];
      }
    });
  };
  const refused = ["report.gold is a Map", "result.gold is a Map"];
  expect(await outcomes(bundle.code)).toEqual(["Paid's data is a Map", ...refused]);
  const old = bundle.code.replace(`${REVISION_EXPORT}: ${REVISION}`, "");
  expect(await outcomes(old)).toEqual(['{"signal":"Paid","data":{}}', ...refused]);
});
