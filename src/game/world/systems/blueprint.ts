import { REVISION } from "../../../core/simulation/revision.ts";
import { badGame } from "../../../core/simulation/settings.ts";
import type { PackageScope } from "../../realm/package-scope.ts";
import type { ComponentClass } from "../entities/structs.ts";
import { InputRegistry } from "../inputs/input-registry.ts";
import { checkSize, Layout } from "../memory/layout.ts";
import { ECSConfig, type ECSConfigOptions } from "../schema/config.ts";
import type { WorldSchema } from "../schema/schema.ts";
import { HistoryPlan } from "../state/component-history.ts";
import type { AttachPhysics, PhysicsEngine, PhysicsOptions } from "../state/physics-port.ts";
import type { SpareCheckpoint } from "../state/recovery.ts";
import type { CoreClasses } from "../state/world-state.ts";
import { Signal, type SignalClass } from "./signal.ts";
import type { IECSSystemClass } from "./system.ts";

/** What a generated runner class carries. */
export interface GeneratedWorld {
  readonly schema: WorldSchema;
  readonly classes: CoreClasses;
}

/** The parts of a world that its author writes. */
export interface WorldParts {
  /** They run in this order, each tick. */
  readonly systems?: readonly IECSSystemClass[];
  /** Every signal that a system injects. */
  readonly signals?: readonly SignalClass[];
  readonly config?: ECSConfigOptions;
  /** The components to remember of each tick, for `match.seenBy`. */
  readonly history?: readonly ComponentClass[];
  /** For a schema with a `simulationType`. */
  readonly physics?: PhysicsOptions;
}

/** Checked parts: all that is needed to make worlds, and that they can share. */
export interface Blueprint {
  readonly layout: Layout;
  readonly classes: CoreClasses;
  readonly registry: InputRegistry;
  readonly config: ECSConfig;
  readonly systems: readonly IECSSystemClass[];
  readonly signals: readonly SignalClass[];
  readonly attachPhysics: AttachPhysics | undefined;
  readonly history: HistoryPlan | undefined;
  readonly spare: SpareCheckpoint;
  readonly revision: number;
  /** A runner has no realm, and so none. */
  readonly packages?: PackageScope;
}

/** Checks the parts of a world, whose buffer may take up to `maxBytes`. */
export function readBlueprint(
  { schema, classes }: GeneratedWorld,
  parts: WorldParts,
  engine: PhysicsEngine | undefined,
  maxBytes?: number,
  revision: number = REVISION,
): Blueprint {
  const config = new ECSConfig(parts.config);
  const layout = new Layout({ schema, maxEntities: config.maxEntities, maxPlayers: config.maxPlayers });
  checkSize(layout, maxBytes);
  const systems = readClasses(parts.systems, "systems");
  const signals = [...new Set(readClasses(parts.signals, "signals"))];
  for (const [position, { name, prototype }] of signals.entries()) {
    if (!(prototype instanceof Signal))
      throw badGame(`\`${name}\` is in \`signals\`, but does not extend \`Signal\`.`);
    if (signals.findIndex((other) => other.name === name) !== position) {
      throw badGame(`Two signals are named \`${name}\`. Clients know signals by name, so rename one.`);
    }
  }
  const attachPhysics = readPhysics(schema, parts, engine)?.configure(parts.physics, config, revision);
  return {
    layout,
    classes,
    registry: new InputRegistry(schema.inputs),
    config,
    systems,
    signals,
    attachPhysics,
    history: parts.history === undefined ? undefined : new HistoryPlan(parts.history, layout),
    spare: {},
    revision,
  };
}

/** The engine that a schema calls for, if any. */
function readPhysics(
  { simulationType }: WorldSchema,
  { physics }: WorldParts,
  engine: PhysicsEngine | undefined,
): PhysicsEngine | undefined {
  if (simulationType === undefined) {
    if (physics === undefined) return undefined;
    throw badGame(
      "`physics` needs a schema with `simulationType: physics2d` or `physics3d`. Add one, or remove it.",
    );
  }
  if (engine?.type === simulationType) return engine;
  throw badGame(
    `This schema has \`simulationType: ${simulationType}\`, and that engine was not started. Give a runner ` +
      `\`engine: await startPhysics${simulationType.slice(-2)}(RAPIER)\`; load a game with \`loadGame\`.`,
  );
}

function readClasses<Class>(list: readonly Class[] | undefined = [], member: string): readonly Class[] {
  if (!Array.isArray(list)) throw badGame(`\`${member}\` must be an array of classes.`);
  const wrong = list.findIndex((item) => typeof item !== "function");
  if (wrong >= 0)
    throw badGame(`\`${member}[${wrong}]\` is not a class. List the class itself, without \`new\`.`);
  // A decorator without its parentheses replaces the class with an arrow function.
  const replaced = list.findIndex(({ prototype }) => prototype === undefined);
  if (replaced >= 0) {
    const decorator = member === "systems" ? "@ECSSystem()" : "@ECSSignal()";
    throw badGame(
      `\`${member}[${replaced}]\` is not a class. Write \`${decorator}\` above one, with the parentheses.`,
    );
  }
  return [...list];
}
