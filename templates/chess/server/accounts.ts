import { createHash } from "node:crypto";
import type { Admission, AuthRequest, User } from "tickwork/server";
import { isOpen, MOST_OPEN_GAMES } from "../rules/record.ts";
import { type Account, MAX_NAME_LENGTH } from "../rules/state.ts";
import { readRecord } from "./records.ts";

/** A token is the account's secret key, its inbox's key and a name, with spaces between. Returning nothing refuses it. */
export async function signIn({ token = "", server }: AuthRequest): Promise<User | undefined> {
  const [, key, inbox, typed = ""] = /^([\w-]{16,64}) ([\w-]{16,64}) (.*)$/.exec(token) ?? [];
  const name = [...typed.replace(/\p{C}/gu, "").trim()].slice(0, MAX_NAME_LENGTH).join("");
  if (!key || !name) return undefined;
  const id = createHash("sha256").update(key).digest("hex").slice(0, 24);
  const { rating } = await readRecord(server, id);
  return { id, data: { name, rating, inbox } satisfies Account };
}

export async function mayEnterGame({
  user,
  key,
  creating,
  find,
  spectating,
  server,
}: Admission): Promise<boolean> {
  // The server chooses the keys, so that a link never comes to mean another game.
  if (creating && find === undefined) return false;
  if (spectating) return true;
  const { games } = await readRecord(server, user.id);
  return games.some((game) => game.key === key) || games.filter(isOpen).length < MOST_OPEN_GAMES;
}

export function mayEnterInbox({ user, key }: Admission): boolean {
  return key === (user.data as Account).inbox;
}
