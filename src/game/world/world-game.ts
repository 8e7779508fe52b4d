import { TickworkError } from "../../core/errors.ts";
import {
  DEFAULT_STATE_LIMITS,
  type Game,
  type GameOverrides,
  type GameSettings,
  type Seed,
} from "../../core/simulation/game.ts";
import {
  badGame,
  checkFunction,
  type Members,
  readSettings,
  refuseUnknownMembers,
  SHARED_MEMBERS,
} from "../../core/simulation/settings.ts";
import type { PackageScope } from "../realm/package-scope.ts";
import type { WorldDefinition } from "./define-world.ts";
import { HIDING_MEMBERS, planFeed } from "./feed/feed-plan.ts";
import type { InputRegistry } from "./inputs/input-registry.ts";
import { CONFIG_MEMBERS } from "./schema/config.ts";
import { ROOM_OPENED } from "./schema/schema.ts";
import { migrate } from "./state/migration.ts";
import { describeLoss } from "./state/migration-loss.ts";
import type { PhysicsEngine } from "./state/physics-port.ts";
import { readSave } from "./state/save-format.ts";
import { type Blueprint, readBlueprint } from "./systems/blueprint.ts";
import { type ServeOptions, WorldSimulation } from "./world-simulation.ts";

/** A world's tick rate is in its config, where systems read it. */
const MEMBERS = [
  ...["kind", "runner", "systems", "signals", "config", "physics"],
  ...["owner", "interest", "visible", "listing"],
  ...SHARED_MEMBERS.filter((name) => name !== "tickRate"),
];

/** A checked world: the maker of its simulations. */
export interface WorldGame<Core> extends Game<Core> {
  readonly registry: InputRegistry;
  create(seed: Seed): WorldSimulation<Core>;
  restore(seed: Seed, saved: Uint8Array): WorldSimulation<Core>;
  migrate(seed: Seed, saved: Uint8Array): WorldSimulation<Core>;
}

/** Whether a game's default export came from `defineWorld`. */
export function isWorldDefinition(value: unknown): value is WorldDefinition {
  return typeof value === "object" && value !== null && "kind" in value && value.kind === "world";
}

/** Checks a world's definition; throws `"bad-game"` with the cause and the fix. */
export function createWorldGame<Core>(
  definition: WorldDefinition<Core>,
  overrides: GameOverrides = {},
  engine?: PhysicsEngine,
  revision?: number,
  packages?: PackageScope,
): WorldGame<Core> {
  const members: Members = { ...definition };
  for (const name of CONFIG_MEMBERS) {
    if (name in members)
      throw badGame(
        `A world's \`${name}\` goes in its \`config\`: \`config: { ${name}: ${members[name]} }\`.`,
      );
  }
  refuseUnknownMembers(members, MEMBERS, "world");
  if (typeof definition.runner !== "function" || definition.runner.schema === undefined) {
    throw badGame("`runner` must be the class that `tickwork codegen` wrote to runner.ts, without `new`.");
  }
  const { stateBytes } = overrides.limits ?? DEFAULT_STATE_LIMITS;
  const blueprint = {
    ...readBlueprint(definition.runner, definition, engine, stateBytes, revision),
    packages,
  };
  const { layout, registry, config, classes } = blueprint;
  const { components, singletons, playerResources } = layout.shape.schema;
  const visibility = [...components, ...singletons, ...playerResources].find((struct) => struct.visibility);
  const all: Members = { ...members, tickRate: config.tickRate, visibility };
  const settings = readWorldSettings(all, blueprint, overrides);
  blueprint.history?.checkSize(layout, settings, stateBytes);
  checkFunction(members, "listing");
  const listing = members.listing as ServeOptions["listing"];
  const mayFollow = members.mayFollow as ServeOptions["mayFollow"];
  const served: ServeOptions = { ...settings, listing, mayFollow, openFeed: planFeed(all, layout, classes) };
  const create = (seed: Seed): WorldSimulation<Core> => new WorldSimulation(blueprint, seed, served);
  return {
    settings,
    notices: [],
    registry,
    create,
    createBlank: create,
    restore(seed, saved) {
      const world = readSave(saved, layout);
      if (world.memory.layout === layout) return new WorldSimulation(blueprint, seed, served, world);
      throw new TickworkError(
        "other-schema",
        "This world was saved under another schema or config. Migrate it.",
      );
    },
    migrate: (seed, saved) =>
      new WorldSimulation(blueprint, seed, served, migrate(readSave(saved, layout), layout)),
    describeLoss: (saved) => describeLoss(readSave(saved, layout).memory, layout),
    validateInput: (lane, id, data) => registry.validateInput(lane, id, data),
    openingEvent({ options }) {
      const fields = registry.fromFacts(ROOM_OPENED, options);
      return fields && [ROOM_OPENED, fields];
    },
    paceKind: (event) => (Array.isArray(event) ? registry.find(event[0])?.name : undefined),
  };
}

function readWorldSettings(
  members: Members,
  { layout, config }: Blueprint,
  overrides: GameOverrides,
): GameSettings {
  const kind = {
    kind: "world",
    defaultSync: "rollback",
    maxPeers: config.maxPlayers,
    hidingMembers: HIDING_MEMBERS,
  } as const;
  const inputs = Object.fromEntries(layout.shape.schema.inputs.map(({ name, lane }) => [name, lane]));
  return { ...readSettings(members, kind, overrides), inputs };
}
