import { z } from "zod";
import { suggestName } from "../../core/simulation/nearest-name.ts";
import {
  ARRAY_OF_TYPE,
  type FieldSchema,
  type FieldType,
  SIMULATION_TYPES,
} from "../../game/world/schema/schema.ts";

const TYPES = Object.keys(ARRAY_OF_TYPE);
const ARRAY_TYPE = new RegExp(`^(${TYPES.join("|")}) *\\[ *([1-9][0-9]{0,6}) *\\]$`);

/** A map whose only keys are those of `shape`. Unknown ones are reported one by one, by `read-schema.ts`. */
function mapOf<Shape extends z.ZodRawShape>(shape: Shape, error: string): z.ZodObject<Shape, z.core.$strict> {
  const known = Object.keys(shape);
  const adviseOn = (keys: string[]): string => keys.map((key) => suggestName(key, known)).join("\n");
  return z.strictObject(shape, {
    error: (issue) => (issue.code === "unrecognized_keys" ? adviseOn(issue.keys) : error),
  });
}

/** Types that authors reach for, and what serves in their place. */
const STAND_INS: readonly (readonly [wanted: RegExp, advice: string])[] = [
  [/^(string|text)$/i, "Keep text in a byte array, such as `uint8[32]`."],
  [/^bool(ean)?$/i, "Keep a flag in a `uint8`, as 0 or 1."],
  [/^(entity|ref)$/i, "Keep `entities.ref(entity)` in a `uint32`."],
  [/^(number|double)$/i, "A JavaScript number is a `float64`."],
  [/^int(eger)?$/i, "Give its size, as in `int32`."],
];

function explainType({ input }: { input?: unknown }): string {
  if (typeof input !== "string")
    return `A field needs a type: one of ${TYPES.join(", ")}, or an array such as uint8[16].`;
  const [, element, rest] = /^(\w*)(.*)$/s.exec(input) as RegExpExecArray;
  const advice = TYPES.includes(element)
    ? `An array has one length, from 1 to 9999999, as in \`${element}[16]\`.`
    : (STAND_INS.find(([wanted]) => wanted.test(element))?.[1] ??
      suggestName(element, TYPES).replace("`?", `${rest}\`?`));
  return `\`${input}\` is not a field type. ${advice}`;
}

const fieldType = z.union([z.enum(TYPES), z.string().regex(ARRAY_TYPE, { error: explainType })], {
  error: explainType,
});

const fields = z.record(z.string(), fieldType, {
  error: "Expected a map of fields to types, such as `x: float32`.",
});

const structs = z
  .record(z.string(), fields.nullable(), { error: "Expected a map of names to their fields." })
  .nullish();

const names = z.array(z.string({ error: "Expected a name." }), {
  error: "Expected a list of names, such as `[A, B]`.",
});

const filter = mapOf(
  {
    include: z
      .array(names.element, {
        error: "A filter needs `include`: a list of components, such as `[Position]`.",
      })
      .describe("The components that an entity must have."),
    exclude: names.nullish().describe("The components that it must not have."),
  },
  "Expected a map with `include` and, optionally, `exclude`.",
);

function oneOf(choices: string[]): z.ZodEnum {
  return z.enum(choices, {
    error: ({ input }) => `\`${String(input)}\` is not allowed here. ${suggestName(String(input), choices)}`,
  });
}

/** The structure of `ecs.yaml`. What it cannot say, such as which names exist, is in `schema-rules.ts`. */
export const schemaFile = mapOf(
  {
    projectName: z
      .string({ error: "Expected a name." })
      .nullish()
      .describe("Names the generated runner. Default: Game."),
    components: structs.describe("Data that entities may have, by name. One with no fields is a tag."),
    singletons: structs.describe("Fields that exist once."),
    playerResources: structs.describe("Fields that exist once a player slot."),
    inputs: structs.describe("The messages that systems read."),
    serverEvents: names.nullish().describe("The inputs that only the server may emit."),
    heldInputs: names
      .nullish()
      .describe("The inputs that describe a held control: the latest wins, and repeats."),
    visibility: z
      .record(z.string(), oneOf(["owner", "server"]), {
        error: "Expected a map of names to `owner` or `server`.",
      })
      .nullish()
      .describe("Under state sync, who may see a component, singleton or player resource."),
    filters: z
      .record(z.string(), filter, { error: "Expected a map of names to filters." })
      .nullish()
      .describe("Sets of entities, by the components that they have."),
    simulationType: oneOf([...SIMULATION_TYPES])
      .nullish()
      .describe("The physics engine to add."),
    renamed: z
      .record(z.string(), names.element, {
        error: "Expected a map of old names to new ones, such as `Player.gold: Player.coins`.",
      })
      .nullish()
      .describe("Old names, each with its new one, so that running worlds keep their data."),
    dropped: names.nullish().describe("The names whose data running worlds may lose."),
  },
  "Expected a map with keys such as `components` and `filters`.",
).meta({ title: "Tickwork world schema (ecs.yaml)" });

/** An `ecs.yaml` of the right structure. */
export type SchemaFile = z.infer<typeof schemaFile>;

/** The JSON Schema that editors use for `ecs.yaml`. */
export function editorSchema(): object {
  return z.toJSONSchema(schemaFile, { target: "draft-7" });
}

/** A field from its name and a valid type. */
export function readField(name: string, type: string): FieldSchema {
  const array = ARRAY_TYPE.exec(type);
  return array
    ? { name, type: array[1] as FieldType, length: Number(array[2]) }
    : { name, type: type as FieldType };
}
