import { TickworkError } from "../../core/errors.ts";
import { profileJson } from "../../core/simulation/effect.ts";
import { isPlayerId } from "../admission/player-id.ts";
import { NAME } from "../config.ts";
import type { Services } from "../rooms/services.ts";
import { readProfile } from "./profile-entry.ts";

/** One player's lasting record. */
export interface ProfileHandle<Data = unknown> {
  /**
   * The record as it was last saved, or `undefined` if there is none.
   * @example const hero = await server.profile<Hero>("hero", id).get();
   */
  get(): Promise<Data | undefined>;
  /**
   * Saves what `change` returns, and resolves with that. If another change gets in between, `change` is called again.
   * It throws `"profile-held"` while the player is in a room that has this profile.
   * @example await server.profile<number>("wins", id).update((wins = 0) => wins + 1);
   */
  update(change: (data: Data | undefined) => Data | PromiseLike<Data>): Promise<Data>;
  /**
   * Removes the record, or throws `"profile-held"` likewise.
   * @example await server.profile("hero", id).delete();
   */
  delete(): Promise<void>;
}

export function profileHandle<Data>(
  services: Services,
  profile: string,
  player: string,
): ProfileHandle<Data> {
  if (typeof profile !== "string" || !NAME.test(profile) || !isPlayerId(player)) {
    throw new TickworkError(
      "bad-profile",
      "server.profile(name, id) needs a name (a letter, then letters, digits, _ and -) and a player's id.",
    );
  }
  const { store, profiles } = services;
  const key = { profile, player };
  const parse = (json: string | undefined): Data | undefined =>
    json === undefined ? json : JSON.parse(json);
  return {
    get: async () => parse((await readProfile(store, key)).json),
    update: async (change) =>
      parse(
        (await profiles.change(key, async (json) => profileJson(await change(parse(json))))).json,
      ) as Data,
    delete: async () => void (await profiles.change(key, async () => undefined)),
  };
}
