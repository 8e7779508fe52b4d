import { expect, test } from "vitest";
import { readSchema, type SchemaError } from "./read-schema.ts";
import { editorSchema } from "./schema-file.ts";

const PLAIN = `components:
  Position:
    x: float32
    y: float32
  Target:
    x: float32
    y: float32
    path: uint8[4]
  Frozen: {}
filters:
  Moving:
    include: [Position]
    exclude: [Frozen]
`;

function problemsIn(text: string): string[] {
  try {
    readSchema(text, "ecs.yaml");
  } catch (error) {
    return (error as SchemaError).message.split("\n");
  }
  return [];
}

test("a schema becomes plain data, with lanes and visibility", () => {
  const text = `projectName: Duel
singletons: { Deck: { cards: "uint8[52]" } }
inputs: { Aim: { angle: float32 }, Draw: , Deal: {}, PlayerLeft: { slot: uint8 } }
heldInputs: [Aim]
serverEvents: [Deal]
visibility: { Deck: server }`;
  const { name, schema } = readSchema(text, "ecs.yaml");
  expect([name, readSchema(PLAIN, "ecs.yaml").name]).toEqual(["Duel", "Game"]);
  expect(schema.singletons).toEqual([
    { name: "Deck", fields: [{ name: "cards", type: "uint8", length: 52 }], visibility: "server" },
  ]);
  expect(schema.inputs.map(({ lane }) => lane)).toEqual(["held", "discrete", "server", "server"]);
});

test.each(
  Object.entries({
    "CRLF and a BOM": `\uFEFF${PLAIN.replaceAll("\n", "\r\n")}`,
    "lone carriage returns": PLAIN.replaceAll("\n", "\r"),
    "wide indents, comments and markers": `# mine\n---\n${PLAIN.replaceAll("  ", "    ").replaceAll("\n", " # note\n")}...\n`,
    "YAML 1.1, where y is true": `%YAML 1.1\n---\n${PLAIN}`,
    "empty bodies and sections": `${PLAIN.replace(" {}", "")}singletons:\ninputs: ~\nheldInputs:\n`,
    "quotes, tags and block lists": PLAIN.replace("x: float32", `"x": !!str 'float32'`).replace(
      "[Frozen]",
      "\n      - Frozen",
    ),
    JSON: '{"components": {"Position": {"x": "float32", "y": "float32"}, "Target": {"x": "float32", "y": "float32", "path": "uint8[4]"}, "Frozen": null}, "filters": {"Moving": {"include": ["Position"], "exclude": ["Frozen"]}}}',
    "anchors and merges": PLAIN.replace("Position:", "Position: &point").replace(
      /Target:\n.*\n.*/,
      "Target:\n    <<: *point",
    ),
    "sections in another order": PLAIN.replace(/^(components:.*)(filters:.*)$/s, "$2$1"),
  }),
)("%s make no difference", (_, text) => {
  expect(readSchema(text, "ecs.yaml")).toEqual(readSchema(PLAIN, "ecs.yaml"));
});

test("every mistake is reported at once, in order, with its place and the nearest name", () => {
  const text = `components:
  Position:
    w: flaot32
    x: uint8
    x: uint8
    hit-points: uint8
    name: unit8[16]
  Velocity: { x: float32 }
singeltons: {}
filters:
  Moving:
    include: [Postion, Velocity]
    exclude: [Velocity]
    exlude: []
  Velocity: { include: [] }
`;
  expect(problemsIn(text)).toEqual([
    "ecs.yaml:3:8: `flaot32` is not a field type. Did you mean `float32`?",
    "ecs.yaml:5:5: `x` is declared twice. Remove or rename one.",
    "ecs.yaml:6:5: `hit-points` is not an identifier. Did you mean `hitPoints`?",
    "ecs.yaml:7:11: `unit8[16]` is not a field type. Did you mean `uint8[16]`?",
    "ecs.yaml:9:1: `singeltons` is not a known key. Did you mean `singletons`?",
    "ecs.yaml:12:15: `Postion` is not a component. Did you mean `Position`?",
    "ecs.yaml:13:15: `Velocity` is both included and excluded, so `Moving` would match nothing.",
    "ecs.yaml:14:5: `exlude` is not a known key. Did you mean `exclude`?",
    "ecs.yaml:15:3: `Velocity` is already declared in `components`. Each name becomes a class, so rename one.",
  ]);
});

test.each([
  ["", "1:1: Expected a map with keys such as `components`"],
  ["projectName:\u00a0Duel\ncomponents: {}", "1:1: This line has a no-break space"],
  ["components: [A]", "1:13: Expected a map of names"],
  ["components:\n  A:\n    x:", "3:5: A field needs a type"],
  ["components:\n  A:\n    x: uint8[0]", "3:8: `uint8[0]` is not a field type. An array has one length"],
  ["components:\n  A:\n    x: string", "Keep text in a byte array"],
  ["components:\n  A:\n    x: bool", "Keep a flag in a `uint8`"],
  ["components:\n  A:\n    x: Entity", "`entities.ref(entity)` in a `uint32`"],
  ["components:\n  A:\n    x: number", "is a `float64`"],
  ["components:\n  A:\n    x: int", "as in `int32`"],
  ["components:\n  A: { x: uint8[4] }", "2:16: Between { and }, YAML needs an array type in quotes"],
  ["components:\n\tA: {}", "2:1: Tabs are not allowed"],
  ["components:\n  A: &ab {}\n  B: *ba", "3:6: No anchor `ba` comes before this alias. Did you mean `ab`?"],
  ["components:\n  A: &a { x: int }\n  B: *a", "2:14: `int` is not a field type"],
  ["components: {}\n---\nfilters: {}", "2:1: A second YAML document"],
  ["components: { 2D: }", "`2D` is not an identifier"],
  ["components: { class: }", "reserved word"],
  ["components: { GameRunner: }", "collides with a name in generated code"],
  ["components: { Float32Array: }", "collides with a name in generated code"],
  ["components: { AllPrefab: }\nfilters: { All: { include: [] } }", "`AllPrefab` collides"],
  ["components: { __proto__: { x: uint8 } }", "1:15: `__proto__` collides"],
  ["singletons: { A: { constructor: uint8 } }", "`constructor` collides"],
  ["singletons: { A: { $arrays: uint8 } }", "`$arrays` collides"],
  ["projectName: my game", "1:14: `my game` is not an identifier. Did you mean `myGame`?"],
  ["filters:\n  All:\n    exclude: []", "2:3: A filter needs `include`"],
  ["components: { A: }\nfilters: { F: { include: [A, A] } }", "2:30: `A` is listed twice"],
  ["inputs: { Move: }\nheldInputs: [move]", "2:14: `move` is not an input. Did you mean `Move`?"],
  ["inputs: { A: }\nheldInputs: [A]\nserverEvents: [A]", "2:14: `A` is a server event"],
  ["inputs: { PlayerJoined: { playerId: uint32 } }", "Give it the type `uint8[16]`"],
  ["components: { Hand: }\nvisibility: { Hnad: owner }", "Did you mean `Hand`?"],
  [
    "components: { Hand: }\nvisibility: { Hand: onwer }",
    "2:21: `onwer` is not allowed here. Did you mean `owner`?",
  ],
  [
    "simulationType: physics2d\ncomponents:\n  Transform2d: {}",
    "3:3: `simulationType: physics2d` already adds `Transform2d`",
  ],
  [
    `components: {${Array.from({ length: 257 }, (_, id) => `C${id}: `)}}`,
    "at most 256 components, and `C256`",
  ],
])("mistake %# is refused", (text, expected) => {
  expect(problemsIn(text)).toEqual([expect.stringContaining(expected)]);
});

test("the JSON Schema for editors is current (vitest -u rewrites it)", async () => {
  await expect(`${JSON.stringify(editorSchema(), null, 2)}\n`).toMatchFileSnapshot(
    "../../../ecs.schema.json",
  );
});
