import {
  badGame,
  type Members,
  readInteger,
  readSettings,
  refuseUnknownMembers,
} from "../../../core/simulation/settings.ts";

/** The most entities that a world may hold: what a reference has room for. */
export const MAX_ENTITIES = 1 << 20;

/** The `playerSlot` of an input that the server emitted. Players' slots are all below it. */
export const SERVER_SLOT = 255;

/** The members of `ECSConfigOptions`. */
export const CONFIG_MEMBERS: readonly string[] = ["maxEntities", "maxPlayers", "tickRate"];

/** What a game may set; each member has a default. */
export interface ECSConfigOptions {
  /** Default 1024. */
  readonly maxEntities?: number;
  /** Default 4. */
  readonly maxPlayers?: number;
  /** Ticks a second. Default 60. */
  readonly tickRate?: number;
}

/** A world's sizes and its rate. Systems can inject it. */
export class ECSConfig {
  readonly maxEntities: number;
  readonly maxPlayers: number;
  /** Ticks a second. */
  readonly tickRate: number;
  /** Seconds a tick. */
  readonly frameLength: number;

  constructor(options: ECSConfigOptions = {}) {
    if (typeof options !== "object" || options === null) {
      throw badGame("`config` must be an object, such as `{ maxPlayers: 8 }`.");
    }
    const members: Members = { ...options };
    if (!(options instanceof ECSConfig)) {
      refuseUnknownMembers(members, CONFIG_MEMBERS, "world's config");
    }
    this.maxEntities = readInteger(members, "maxEntities", 1, MAX_ENTITIES) ?? 1024;
    this.maxPlayers = readInteger(members, "maxPlayers", 1, SERVER_SLOT) ?? 4;
    this.tickRate = readSettings(
      { tickRate: members.tickRate },
      { kind: "world", defaultSync: "rollback", maxPeers: this.maxPlayers, hidingMembers: [] },
    ).tickRate;
    this.frameLength = 1 / this.tickRate;
    Object.freeze(this);
  }
}
