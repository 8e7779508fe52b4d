import fc from "fast-check";
import { expect, test } from "vitest";
import { KeyedRandom } from "../../../core/math/keyed-random.ts";
import { SERVER_ID } from "../../../core/simulation/frame.ts";
import { SkirmishInputRegistry as registry } from "../fixtures/code-gen/input-registry.ts";
import { SEED } from "../fixtures/worlds.ts";
import { ARRAY_OF_TYPE, type FieldType } from "../schema/schema.ts";
import { InputRegistry } from "./input-registry.ts";
import { randomEntry } from "./sample-inputs.ts";

const overTheWire = (value: unknown) => JSON.parse(JSON.stringify(value));

test.each(Object.keys(ARRAY_OF_TYPE) as FieldType[])(
  "sender and server round a %s alike, as its array would",
  (type) => {
    const inputs = new InputRegistry([
      {
        name: "In",
        lane: "discrete",
        fields: [
          { name: "one", type },
          { name: "many", type, length: 2 },
        ],
      },
    ]);
    fc.assert(
      fc.property(
        fc.oneof(
          fc.double(),
          fc.integer(),
          fc.constantFrom(Number.NaN, Infinity, -0, -1e-60, 1e39, 2 ** 32 - 1),
        ),
        (value) => {
          const [stored] = new ARRAY_OF_TYPE[type]([value]);
          const rounded = Number.isFinite(stored) && stored !== 0 ? stored : 0;
          const sent = ["In", { one: value, many: [value] }];
          const validated = inputs.validateInput("event", "ann", sent);
          expect(validated).toEqual(["In", { one: rounded, many: [rounded, 0] }]);
          expect(inputs.validateInput("event", "ann", overTheWire(sent))).toEqual(validated);
          expect(inputs.validateInput("event", "ann", overTheWire(validated))).toEqual(validated);
        },
      ),
      { seed: 1 },
    );
  },
);

test("fields come back complete", () => {
  expect(registry.validateInput("input", "ann", { Move: { y: true } })).toEqual({ Move: { x: 0, y: 1 } });
  expect(registry.validateInput("event", "ann", ["Fire"])).toEqual(["Fire", { angle: 0 }]);
  expect(registry.validateInput("event", SERVER_ID, ["SetPhase", { phase: 2.9 }])).toEqual([
    "SetPhase",
    { phase: 2 },
  ]);
});

test.each([
  ["event", ["Fier", {}], "Did you mean `Fire`?"],
  ["event", ["Fire", { angel: 1 }], "Did you mean `angle`?"],
  ["event", ["Fire", { angle: "1" }], "numbers only"],
  ["event", ["Fire", [1]], "must be an object"],
  ["event", ["Rename", { name: "ann" }], "list of at most 8"],
  ["event", ["Rename", { name: Array(9).fill(0) }], "list of at most 8"],
  ["event", ["Move", {}], "held input"],
  ["event", ["SetPhase", {}], "Only the server"],
  ["event", ["PlayerLeft", {}], "Only the server"],
  ["event", ["constructor", {}], "not an input"],
  ["event", JSON.parse('["Fire", {"__proto__": {"angle": 1}}]'), "no field `__proto__`"],
  ["event", { type: "ready" }, "addRPC"],
  ["input", { Fire: {} }, "heldInputs"],
  ["input", { SetPhase: {} }, "heldInputs"],
  ["input", JSON.parse('{"__proto__": {}}'), "not an input"],
  ["input", null, "addRPC"],
] as const)("a player's %s %j is refused", (lane, data, advice) => {
  expect(() => registry.validateInput(lane, "ann", data)).toThrow(
    expect.objectContaining({ code: "bad-input", message: expect.stringContaining(advice) }),
  );
});

test("generated entries are already screened, and reach every player input", () => {
  const random = new KeyedRandom(SEED);
  const entries = Array.from({ length: 50 }, () => randomEntry({ registry }, () => random.next())!);
  for (const { lane, data } of entries) expect(registry.validateInput(lane, "ann", data)).toEqual(data);
  expect(new Set(entries.map(({ data }: any) => data[0] ?? Object.keys(data)[0]))).toEqual(
    new Set(["Move", "Fire", "Rename"]),
  );
  expect(randomEntry({ registry: new InputRegistry([]) }, () => 0)).toBeUndefined();
});
