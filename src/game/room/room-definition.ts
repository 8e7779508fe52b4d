import type { Classes } from "../../core/codec/kinds.ts";
import type { GameOverrides, GameSettings } from "../../core/simulation/game.ts";
import {
  badGame,
  checkFunction,
  type Members,
  readInteger,
  readPrecision,
  readSettings,
  refuseUnknownMembers,
  SHARED_MEMBERS,
} from "../../core/simulation/settings.ts";
import type { Room } from "./contract.ts";
import { type InterestRules, readInterestRules } from "./interest/interest-rules.ts";
import { Precision } from "./precision.ts";
import { readClasses } from "./state-classes.ts";

const FUNCTION_MEMBERS = ["tick", "init", "view", "history", "listing", "mayFollow", "migrate"];
const SILT_MEMBERS = ["wire", "delivery", "snapshotEvery"];
const CALLBACK_NAME = /^on(Join|Leave|Message|Event|Input|Connect|Disconnect)$/;
const DEFAULT_MAX_PEERS = 64;
const MAX_PEERS = 65_535;

/** A room's members, checked. */
export interface RoomDefinition {
  readonly room: Room<unknown>;
  readonly settings: GameSettings;
  readonly notices: readonly string[];
  readonly precision: Precision;
  readonly classes: Classes;
  readonly interest: InterestRules | undefined;
}

/** Checks what a room's module exports; throws `"bad-game"` with the member's name and the fix. */
export function checkRoom(definition: unknown, overrides?: GameOverrides): RoomDefinition {
  if (typeof definition !== "object" || definition === null || Array.isArray(definition)) {
    throw badGame(
      "A room's default export must be an object: `export default { tick(state, inputs, ctx) {...} }`.",
    );
  }
  const members = definition as Members;
  const callback = Object.keys(members).find((name) => CALLBACK_NAME.test(name));
  if (callback !== undefined) {
    throw badGame(
      `A room has no \`${callback}\`. Joins, leaves and messages reach \`tick\` in its \`inputs\`.`,
    );
  }
  const known = [...FUNCTION_MEMBERS, ...SHARED_MEMBERS, "maxPeers", "interest", "classes"];
  const unused = SILT_MEMBERS.filter((name) => name in members);
  refuseUnknownMembers(members, [...known, ...unused], "room");
  if (members.tick === undefined) throw badGame("A room needs a `tick(state, inputs, ctx)` function.");
  for (const name of FUNCTION_MEMBERS) checkPlainFunction(members, name);
  const maxPeers = readInteger(members, "maxPeers", 1, MAX_PEERS) ?? DEFAULT_MAX_PEERS;
  return {
    room: definition as Room<unknown>,
    settings: readSettings(
      members,
      { kind: "room", defaultSync: "state", maxPeers, hidingMembers: ["view", "interest"] },
      overrides,
    ),
    notices: unused.map(
      (name) => `\`${name}\` is not needed: Tickwork sends only what changed. You can remove it.`,
    ),
    precision: new Precision(readPrecision(members)),
    classes: readClasses(members.classes),
    interest: members.interest === undefined ? undefined : readInterestRules(members.interest),
  };
}

function checkPlainFunction(members: Members, name: string): void {
  checkFunction(members, name);
  const kind = Object.prototype.toString.call(members[name]);
  if (kind.includes("Async") || kind.includes("Generator")) {
    throw badGame(
      `\`${name}\` must return its result at once. Remove its \`${kind.includes("Async") ? "async" : "*"}\`.`,
    );
  }
}
