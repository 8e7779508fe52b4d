import {
  ARRAY_OF_TYPE,
  type FieldSchema,
  type FilterSchema,
  type InputSchema,
  type StructSchema,
  type WorldSchema,
} from "../../game/world/schema/schema.ts";

const LANE_COMMENTS = {
  held: "A held input: at most one a tick from each player, repeated until it is replaced.",
  discrete: "An input that arrives exactly once.",
  server: "An input that only the server may emit.",
};

/** The declarations of `core.ts`: a class for each name in the schema. */
export function emitCore(schema: WorldSchema): string[] {
  return [
    ...schema.components.flatMap(emitComponent),
    ...schema.singletons.flatMap(emitSingleton),
    ...schema.playerResources.map(emitPlayerResource),
    ...schema.filters.map(emitFilter),
    ...schema.inputs.map(emitInput),
  ];
}

/** Lines between braces, indented. */
export function block(head: string, lines: readonly string[]): string {
  return [`${head} {`, ...lines.map((line) => line && `  ${line}`), "}"].join("\n");
}

function emitComponent(component: StructSchema, id: number): string[] {
  const { name, fields } = component;
  const statics = [nameLine(name), `static readonly id = ${id};`];
  if (fields.length === 0) {
    return [block(`/** A tag. */\nexport class ${name} extends tickwork.Component<object, object>`, statics)];
  }
  // Each component has a cursor class of its own, so that the compiler can reduce it to array accesses.
  const cursor = block(`class ${name}$Cursor`, [
    `declare private readonly $arrays: ${name}$Arrays;`,
    "declare private readonly $entity: number;",
    "",
    `constructor(arrays: ${name}$Arrays, entity: number) {`,
    "  this.$arrays = arrays;",
    "  this.$entity = entity;",
    "}",
    "",
    ...fields.flatMap((field) => accessorLines(field, "this.$entity")),
  ]);
  const main = block(
    `/** A component. */\nexport class ${name} extends tickwork.Component<${name}$Arrays, ${name}$Cursor>`,
    [
      ...statics,
      "",
      `override getCursor(entity: number): ${name}$Cursor {`,
      `  return new ${name}$Cursor(this.unsafe, entity);`,
      "}",
      ...setLines(component),
    ],
  );
  return [main, emitArrays(component), cursor];
}

/** A store by name is much faster than the base class's search, which is left the arrays and the mistakes. */
function setLines({ name, fields }: StructSchema): string[] {
  const stores = fields
    .filter(({ length }) => length === undefined)
    .map(
      ({ name: field }) =>
        `if (name === "${field}" && values.${field} !== undefined) this.unsafe.${field}[entity] = values.${field};`,
    );
  if (stores.length === 0) return [];
  return [
    "",
    `override set(entity: number, values: tickwork.Values<${name}$Cursor>): void {`,
    "  for (const name in values) {",
    ...[...stores, "return super.set(entity, values);"].map(
      (line, at) => `    ${at > 0 ? "else " : ""}${line}`,
    ),
    "  }",
    "}",
  ];
}

function emitSingleton(singleton: StructSchema): string[] {
  const { name, fields } = singleton;
  const main = block(`/** A singleton. */\nexport class ${name} extends tickwork.Singleton<${name}$Arrays>`, [
    nameLine(name),
    ...fields.flatMap((field) => accessorLines(field, "0")),
  ]);
  return [main, emitArrays(singleton)];
}

function emitPlayerResource({ name, fields }: StructSchema): string {
  return block(
    `/** A player resource: each field is indexed by slot. */\nexport class ${name} extends tickwork.PlayerResource`,
    [nameLine(name), ...fields.map((field) => `declare readonly ${field.name}: ${storageType(field)};`)],
  );
}

function emitFilter({ name, include, exclude }: FilterSchema): string {
  const having = include.length > 0 ? ` with ${include.join(", ")}` : "";
  const lacking = exclude.length > 0 ? ` without ${exclude.join(", ")}` : "";
  return block(
    `/** The entities${having}${having && lacking && ","}${lacking}. */\nexport class ${name} extends tickwork.Filter`,
    [nameLine(name)],
  );
}

function emitInput({ name, fields, lane }: InputSchema): string {
  return block(`/** ${LANE_COMMENTS[lane]} */\nexport class ${name}`, [
    nameLine(name),
    `static readonly lane = "${lane}";`,
    ...fields.map((field) => `declare readonly ${field.name}: ${valueType(field)};`),
  ]);
}

function emitArrays({ name, fields }: StructSchema): string {
  return block(
    `interface ${name}$Arrays`,
    fields.map((field) => `readonly ${field.name}: ${storageType(field)};`),
  );
}

function accessorLines(field: FieldSchema, row: string): string[] {
  const place = `this.$arrays.${field.name}[${row}]`;
  const type = valueType(field);
  const getter = `get ${field.name}(): ${type} { return ${place} as ${type}; }`;
  return field.length === undefined
    ? [getter, `set ${field.name}(value: number) { ${place} = value; }`]
    : [getter];
}

function nameLine(name: string): string {
  return `static readonly schemaName = "${name}";`;
}

function valueType({ type, length }: FieldSchema): string {
  return length === undefined ? "number" : ARRAY_OF_TYPE[type].name;
}

function storageType({ type, length }: FieldSchema): string {
  return length === undefined ? ARRAY_OF_TYPE[type].name : `readonly ${ARRAY_OF_TYPE[type].name}[]`;
}
