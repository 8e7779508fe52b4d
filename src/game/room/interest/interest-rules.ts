import { badGame, type Members, refuseUnknownMembers } from "../../../core/simulation/settings.ts";
import { readRadius } from "../../interest/interest-grid.ts";

const EXAMPLE =
  '`interest: { of: ["players"], position: ["x", "y"], radius: 750, center: (state, id) => state.players[id] }`';

/** A room's `interest`, checked. */
export interface InterestRules {
  readonly of: readonly string[];
  /** The keys that lead from a thing to each of its two coordinates. */
  readonly axes: readonly [x: readonly string[], y: readonly string[]];
  readonly radius: number;
  readonly center: (state: unknown, id: string) => unknown;
}

/** Throws `"bad-game"` with the member's name and the fix. */
export function readInterestRules(interest: unknown): InterestRules {
  if (typeof interest !== "object" || interest === null || Array.isArray(interest))
    throw badGame(`\`interest\` must be an object, as in ${EXAMPLE}.`);
  const members = interest as Members;
  refuseUnknownMembers(members, ["of", "position", "radius", "center"], "room's `interest`");
  const { of, position, radius, center } = members;
  if (!areDistinctNames(of) || of.length === 0)
    throw badGame('`interest.of` must list keys of the state, each once, as in `["players", "food"]`.');
  const axes = areDistinctNames(position) ? position.map((path) => path.split(".")) : [];
  if (axes.length !== 2 || axes.flat().includes("")) {
    throw badGame(
      '`interest.position` must name two fields of a thing, as in `["x", "y"]` or `["at.x", "at.z"]`.',
    );
  }
  if (typeof center !== "function") {
    throw badGame(
      "`interest.center` must be a function that says where a player looks from, as in `(state, id) => state.players[id]`.",
    );
  }
  return { of: [...of], axes: [axes[0], axes[1]], radius: readRadius(radius), center: center.bind(interest) };
}

function areDistinctNames(names: unknown): names is string[] {
  return (
    Array.isArray(names) &&
    names.every((name) => typeof name === "string") &&
    new Set(names).size === names.length
  );
}
