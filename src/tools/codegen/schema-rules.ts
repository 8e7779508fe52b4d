import { suggestName } from "../../core/simulation/nearest-name.ts";
import { type PhysicsSchema, physicsSchema } from "../../game/physics/schema.ts";
import {
  BUILT_IN_EVENTS,
  MAX_COMPONENTS,
  PLAYER_ID_BYTES,
  PLAYER_JOINED,
  PLAYER_LEFT,
  SIMULATION_TYPES,
} from "../../game/world/schema/schema.ts";
import { faultOfClassName, faultOfFieldName } from "./reserved-names.ts";
import { readField } from "./schema-file.ts";

/** The project's name when the schema gives none. */
export const DEFAULT_PROJECT_NAME = "Game";

/** A mistake, by its place in the data. */
export interface Mistake {
  readonly path: readonly PropertyKey[];
  /** Whether the last key of the path is at fault, or its value. */
  readonly part: "key" | "value";
  readonly message: string;
}

type Loose = Readonly<Record<string, unknown>>;

const STATE_SECTIONS = ["components", "singletons", "playerResources"];
const STRUCT_SECTIONS = [...STATE_SECTIONS, "inputs"];

/**
 * The mistakes in a schema's names and in how they refer to one another. Parts of the wrong structure
 * are passed over, so that these can be reported together with them.
 */
export function* findMistakes(data: unknown): Generator<Mistake> {
  const file = asMap(data);
  yield* checkNames(file);
  yield* checkFilters(file);
  yield* checkInputLists(file);
  yield* checkOldNames(file);
  yield* checkPlayerEvents(asMap(file.inputs));
  const stateNames = STATE_SECTIONS.flatMap((section) => keysOf(file[section]));
  for (const name of keysOf(file.visibility).filter((name) => !stateNames.includes(name))) {
    const message = `\`${name}\` is not a component, singleton or player resource. ${suggestName(name, stateNames)}`;
    yield { path: ["visibility", name], part: "key", message };
  }
  const { leading = [], trailing = [] } = physicsOf(file) ?? {};
  const extra = keysOf(file.components)[MAX_COMPONENTS - leading.length - trailing.length];
  if (extra !== undefined) {
    const message = `A world has at most ${MAX_COMPONENTS} components, and \`${extra}\` is one more. Merge some.`;
    yield { path: ["components", extra], part: "key", message };
  }
}

function physicsOf(file: Loose): PhysicsSchema | undefined {
  const type = SIMULATION_TYPES.find((type) => type === file.simulationType);
  return type && physicsSchema(type);
}

function* checkNames(file: Loose): Generator<Mistake> {
  const project = typeof file.projectName === "string" ? file.projectName : DEFAULT_PROJECT_NAME;
  const projectFault = faultOfFieldName(project);
  if (projectFault) yield { path: ["projectName"], part: "value", message: projectFault };
  const physics = physicsOf(file);
  const added = physics
    ? [...physics.leading, ...physics.trailing, physics.filter].map(({ name }) => name)
    : [];
  const generated = new Set([
    ...(physics ? [`${physics.filter.name}Prefab`] : []),
    ...["Runner", "Core", "InputRegistry"].map((suffix) => project + suffix),
    ...keysOf(file.filters).map((filter) => `${filter}Prefab`),
  ]);
  const sectionOf = new Map<string, string>();
  for (const section of Object.keys(file).filter(
    (key) => key === "filters" || STRUCT_SECTIONS.includes(key),
  )) {
    for (const [name, body] of Object.entries(asMap(file[section]))) {
      const message = sectionOf.has(name)
        ? `\`${name}\` is already declared in \`${sectionOf.get(name)}\`. Each name becomes a class, so rename one.`
        : added.includes(name)
          ? `\`simulationType: ${file.simulationType}\` already adds \`${name}\`. Remove this one, or rename it.`
          : faultOfClassName(name, generated);
      if (message) yield { path: [section, name], part: "key", message };
      sectionOf.set(name, section);
      for (const field of section === "filters" ? [] : keysOf(body)) {
        const fault = faultOfFieldName(field);
        if (fault) yield { path: [section, name, field], part: "key", message: fault };
      }
    }
  }
}

function* checkFilters(file: Loose): Generator<Mistake> {
  const components = [
    ...(physicsOf(file)?.leading.map(({ name }) => name) ?? []),
    ...keysOf(file.components),
  ];
  for (const [name, body] of Object.entries(asMap(file.filters))) {
    const { include, exclude } = asMap(body);
    const clash = (component: string): string | false =>
      asList(include).includes(component) &&
      `\`${component}\` is both included and excluded, so \`${name}\` would match nothing.`;
    yield* checkList(["filters", name, "include"], include, components, "a component");
    yield* checkList(["filters", name, "exclude"], exclude, components, "a component", clash);
  }
}

function* checkInputLists(file: Loose): Generator<Mistake> {
  const inputs = keysOf(file.inputs);
  const clash = (input: string): string | false =>
    [...BUILT_IN_EVENTS, ...asList(file.serverEvents)].includes(input) &&
    `\`${input}\` is a server event, so it cannot also be a held input.`;
  yield* checkList(["serverEvents"], file.serverEvents, inputs, "an input");
  yield* checkList(["heldInputs"], file.heldInputs, inputs, "an input", clash);
}

function* checkList(
  path: readonly string[],
  value: unknown,
  known: readonly string[],
  kind: string,
  clash?: (name: string) => string | false,
): Generator<Mistake> {
  const list = asList(value);
  for (const [at, name] of list.entries()) {
    if (typeof name !== "string") continue;
    const message = !known.includes(name)
      ? `\`${name}\` is not ${kind}. ${suggestName(name, known)}`
      : list.indexOf(name) < at
        ? `\`${name}\` is listed twice.`
        : clash?.(name);
    if (message) yield { path: [...path, at], part: "value", message };
  }
}

function* checkOldNames(file: Loose): Generator<Mistake> {
  const structs = STATE_SECTIONS.flatMap((section) => Object.entries(asMap(file[section])));
  const known = structs.flatMap(([name, fields]) => [
    name,
    ...keysOf(fields).map((field) => `${name}.${field}`),
  ]);
  const faultOf = (name: string): string | false =>
    (!/^[^\s.]+(\.[^\s.]+)?$/.test(name) || name.split(".").some((part) => faultOfFieldName(part))) &&
    `\`${name}\` is not a name such as \`Player\` or \`Player.gold\`.`;
  for (const [was, name] of Object.entries(asMap(file.renamed))) {
    const path = ["renamed", was];
    const fault =
      faultOf(was) ||
      (known.includes(was) && `\`${was}\` is still declared. Write the old name first: \`old: new\`.`);
    const alike = known.filter((other) => other.includes(".") === was.includes("."));
    if (fault) yield { path, part: "key", message: fault };
    else if (typeof name === "string" && !alike.includes(name)) {
      const kind = was.includes(".")
        ? "a field, written as `Name.field`"
        : "a component, singleton or player resource";
      yield { path, part: "value", message: `\`${name}\` is not ${kind}. ${suggestName(name, alike)}` };
    }
  }
  for (const [at, name] of asList(file.dropped).entries()) {
    const message = typeof name === "string" && faultOf(name);
    if (message) yield { path: ["dropped", at], part: "value", message };
  }
}

/** The server fills these fields in, so they must have room for what it writes. */
function* checkPlayerEvents(inputs: Loose): Generator<Mistake> {
  for (const event of [PLAYER_JOINED, PLAYER_LEFT]) {
    for (const [name, type] of Object.entries(asMap(inputs[event]))) {
      if (typeof type !== "string") continue;
      const field = readField(name, type);
      const isId = field.type === "uint8" && field.length === PLAYER_ID_BYTES;
      const isCounter = field.length === undefined && field.type !== "int8";
      const wanted =
        name === "playerId"
          ? !isId && `uint8[${PLAYER_ID_BYTES}]`
          : (name === "slot" || (name === "reason" && event === PLAYER_LEFT)) && !isCounter && "uint8";
      if (!wanted) continue;
      const message = `The server fills in \`${event}.${name}\`. Give it the type \`${wanted}\`.`;
      yield { path: ["inputs", event, name], part: "value", message };
    }
  }
}

function asMap(value: unknown): Loose {
  return typeof value === "object" && value !== null && !Array.isArray(value) ? (value as Loose) : {};
}

function asList(value: unknown): readonly unknown[] {
  return Array.isArray(value) ? value : [];
}

function keysOf(value: unknown): string[] {
  return Object.keys(asMap(value));
}
