import { TickworkError } from "../../core/errors.ts";
import { profileJson } from "../../core/simulation/effect.ts";
import { isPlayerId } from "../admission/peer-id.ts";
import { NAME } from "../config.ts";
import type { Services } from "../rooms/services.ts";
import { nextVersion, profileEntry, readProfile } from "./profile-entry.ts";

/** One player's lasting record. */
export interface ProfileHandle<Data = unknown> {
  /**
   * The record as it was last saved, or `undefined` if there is none.
   * @example const hero = await server.profile<Hero>("hero", id).get();
   */
  get(): Promise<Data | undefined>;
  /**
   * Saves what `change` returns, and resolves with that. If another change gets in between, `change` is called again.
   * @example await server.profile<number>("wins", id).update((wins = 0) => wins + 1);
   */
  update(change: (data: Data | undefined) => Data | PromiseLike<Data>): Promise<Data>;
  /**
   * Removes the record.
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
  const { store, clock } = services;
  const key = { profile, player };
  const parse = (json: string | undefined): Data | undefined =>
    json === undefined ? json : JSON.parse(json);
  const replace = async (change: (data: Data | undefined) => Promise<string | undefined>): Promise<Data> => {
    for (;;) {
      const stored = await readProfile(store, key);
      const json = await change(parse(stored.json));
      const entry = profileEntry(key, { version: nextVersion(stored, clock.now()), json });
      const [isMade] = await store.compareAndSet([[{ ...entry, was: stored.was }]]);
      if (isMade) return parse(json) as Data;
    }
  };
  return {
    get: async () => parse((await readProfile(store, key)).json),
    update: (change) => replace(async (data) => profileJson(await change(data))),
    delete: async () => void (await replace(async () => undefined)),
  };
}
