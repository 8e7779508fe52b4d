import {
  badGame,
  checkFunction,
  type Members,
  refuseUnknownMembers,
} from "../../../../core/simulation/settings.ts";
import { readRadius } from "../../../interest/interest-grid.ts";
import type { Column, Layout } from "../../memory/layout.ts";
import { readFieldPath } from "../field-paths.ts";

/** The slot that `visible` and `interest.center` are given for spectators. */
export const SPECTATOR_SLOT = -1;

/** Where a player looks from: an entity, a point, or nowhere. */
export type InterestCenter = number | { readonly x: number; readonly y: number } | undefined;

/** Limits the entities that a player is sent to those nearby. */
export interface Interest<Core> {
  /** Two fields of one component, as in `["Position.x", "Position.y"]`. An entity without it is near everyone. */
  readonly position: readonly [x: string, y: string];
  /** An entity comes into sight at this distance, and leaves it a tenth further out. */
  readonly radius: number;
  /**
   * Where the player in a slot looks from. Default: from each entity that it owns. It may only read `core`.
   * @example center: (core, slot) => core.entities.resolve(core.Player.ship[slot])
   */
  center?(core: Core, slot: number): InterestCenter;
}

/** The settings of a world that decide who is sent what. They need `sync: "state"`. */
export interface RelevancyOptions<Core> {
  /**
   * The field that holds the slot of an entity's owner, as in `"Pilot.slot"`. Of several, the first whose
   * component the entity has counts. A field of a singleton gives that singleton's owner.
   */
  readonly owner?: string | readonly string[];
  readonly interest?: Interest<Core>;
  /**
   * Whether the player in a slot is sent an entity. It is asked after `interest`, and may only read `core`.
   * @example visible: (core, slot, entity) => !core.Cloaked.has(entity) || core.entities.ref(entity) === core.Player.ship[slot]
   */
  visible?(core: Core, slot: number, entity: number): boolean;
}

/** Checked `RelevancyOptions`. */
export interface RelevancyRules {
  /** The fields that give an entity's owner, in order. */
  readonly entityOwners: readonly Column[];
  /** For each singleton marked `owner`, the field that gives its owner. */
  readonly singletonOwners: readonly Column[];
  readonly interest?: { readonly x: Column; readonly y: Column; readonly radius: number };
  readonly center?: (core: unknown, slot: number) => unknown;
  readonly visible?: (core: unknown, slot: number, entity: number) => unknown;
}

/** Checks a world's `owner`, `interest` and `visible`, and that whatever is marked `owner` can have one. */
export function readRelevancyRules(members: Members, layout: Layout): RelevancyRules {
  checkFunction(members, "visible");
  const { visible } = members as RelevancyOptions<unknown>;
  const numbers = [...layout.components, ...layout.singletons]
    .flatMap(({ columns }) => columns)
    .filter(({ field }) => field.length === undefined);
  const integers = numbers.filter(({ field }) => !field.type.startsWith("float"));
  const owners = [members.owner ?? []]
    .flat()
    .map((path) => readFieldPath(path, "owner", integers, "an integer field of a component or a singleton"));
  const entityOwners = owners.filter(({ componentId }) => componentId >= 0);
  const ownerless = layout.components.find(({ schema }) => schema.visibility === "owner");
  if (ownerless !== undefined && entityOwners.length === 0) {
    throw badGame(
      `\`${ownerless.schema.name}\` is marked \`owner\`, but nothing says who owns an entity. ` +
        'Name the field that holds the owner\'s slot, as in `owner: "Pilot.slot"`.',
    );
  }
  const singletonOwners = layout.singletons
    .filter(({ schema }) => schema.visibility === "owner")
    .map(({ schema: { name }, columns }) => {
      const owner = owners.find((column) => columns.includes(column));
      if (owner !== undefined) return owner;
      throw badGame(
        `The singleton \`${name}\` is marked \`owner\`, but nothing says who owns it. ` +
          `List the field of it that holds the owner's slot in \`owner\`, as in \`owner: ["${name}.slot"]\`.`,
      );
    });
  const rules = { entityOwners, singletonOwners, visible };
  if (members.interest === undefined) return rules;
  const { center, ...interest } = readInterest(Object(members.interest), numbers);
  if (center === undefined && entityOwners.length === 0) {
    throw badGame(
      "`interest` does not know where players look from. Give it `center: (core, slot) => entity`, " +
        'or let each see round the entities that it owns, with `owner: "Pilot.slot"`.',
    );
  }
  return { ...rules, interest, center };
}

function readInterest(
  interest: Members,
  numbers: readonly Column[],
): NonNullable<RelevancyRules["interest"]> & Pick<RelevancyRules, "center"> {
  refuseUnknownMembers(interest, ["position", "radius", "center"], "world's `interest`");
  checkFunction(interest, "center");
  const { position, radius } = interest;
  const choices = numbers.filter(({ componentId }) => componentId >= 0);
  const axes = (Array.isArray(position) ? position : []).map((path) =>
    readFieldPath(path, "interest.position", choices, "a number field of a component"),
  );
  const [x, y] = axes;
  if (axes.length !== 2 || x.componentId !== y.componentId) {
    throw badGame(
      '`interest.position` must be two fields of one component, as in `["Position.x", "Position.y"]`.',
    );
  }
  return { x, y, radius: readRadius(radius), center: interest.center as RelevancyRules["center"] };
}
