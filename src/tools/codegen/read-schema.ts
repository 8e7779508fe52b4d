import type { z } from "zod";
import { TickworkError } from "../../core/errors.ts";
import { physicsSchema } from "../../game/physics/schema.ts";
import {
  BUILT_IN_EVENTS,
  type InputSchema,
  type SimulationType,
  type StructSchema,
  type WorldSchema,
} from "../../game/world/schema/schema.ts";
import { readField, type SchemaFile, schemaFile } from "./schema-file.ts";
import { DEFAULT_PROJECT_NAME, findMistakes, type Mistake } from "./schema-rules.ts";
import { type Problem, YamlSource } from "./yaml-source.ts";

/** A checked `ecs.yaml`. */
export interface Project {
  readonly name: string;
  readonly schema: WorldSchema;
}

/** Every mistake in a schema. The message has a line for each, as `file:line:column: what`. */
export class SchemaError extends TickworkError<"bad-schema"> {
  constructor(
    readonly file: string,
    readonly problems: readonly Problem[],
  ) {
    super(
      "bad-schema",
      problems.map(({ line, column, message }) => `${file}:${line}:${column}: ${message}`).join("\n"),
    );
  }
}

/** Reads the text of an `ecs.yaml`, or throws a `SchemaError`. `file` is only for messages. */
export function readSchema(text: string, file: string): Project {
  const source = new YamlSource(text);
  const parsed = schemaFile.safeParse(source.data);
  const mistakes =
    source.data === undefined
      ? []
      : [...(parsed.error?.issues.flatMap(toMistakes) ?? []), ...findMistakes(source.data)];
  const problems = [
    ...source.problems,
    ...mistakes.map(({ path, part, message }) => source.locate(path, part, message)),
  ];
  if (parsed.success && problems.length === 0) return toProject(parsed.data);
  // A mistake under an anchor is found again through each of its aliases.
  const distinct = new Map(problems.map((problem) => [JSON.stringify(problem), problem]));
  throw new SchemaError(
    file,
    [...distinct.values()].sort((a, b) => a.line - b.line || a.column - b.column),
  );
}

function toMistakes(issue: z.core.$ZodIssue): Mistake[] {
  if (issue.code !== "unrecognized_keys")
    return [{ path: issue.path, part: "value", message: issue.message }];
  const advice = issue.message.split("\n");
  return issue.keys.map((key, at) => ({
    path: [...issue.path, key],
    part: "key",
    message: `\`${key}\` is not a known key. ${advice[at]}`,
  }));
}

function toProject(file: SchemaFile): Project {
  const structs = (section: SchemaFile["components"]): StructSchema[] =>
    Object.entries(section ?? {}).map(([name, fields]) => {
      const visibility = file.visibility?.[name] as StructSchema["visibility"];
      return {
        name,
        fields: Object.entries(fields ?? {}).map(([field, type]) => readField(field, type)),
        ...(visibility && { visibility }),
      };
    });
  const serverEvents = [...BUILT_IN_EVENTS, ...(file.serverEvents ?? [])];
  const laneOf = (name: string): InputSchema["lane"] =>
    serverEvents.includes(name) ? "server" : file.heldInputs?.includes(name) ? "held" : "discrete";
  const simulationType = (file.simulationType ?? undefined) as SimulationType | undefined;
  const physics = simulationType && physicsSchema(simulationType);
  return {
    name: file.projectName ?? DEFAULT_PROJECT_NAME,
    schema: {
      components: [...(physics?.leading ?? []), ...structs(file.components), ...(physics?.trailing ?? [])],
      singletons: structs(file.singletons),
      playerResources: structs(file.playerResources),
      inputs: structs(file.inputs).map((input) => ({ ...input, lane: laneOf(input.name) })),
      filters: [
        ...(physics ? [physics.filter] : []),
        ...Object.entries(file.filters ?? {}).map(([name, { include, exclude }]) => ({
          name,
          include,
          exclude: exclude ?? [],
        })),
      ],
      ...(simulationType && { simulationType }),
      ...(file.renamed && { renamed: file.renamed }),
      ...(file.dropped && { dropped: file.dropped }),
    },
  };
}
