import { createHash } from "node:crypto";
import type { User } from "tickwork/server";
import { MAX_NAME_LENGTH } from "../rules/state.ts";

/** A token is the account's secret key, a space, and a name. Returning nothing refuses the client. */
export function signIn(token: string | undefined): User | undefined {
  const [, key, typed = ""] = /^(\S{16,}) (.*)$/.exec(token ?? "") ?? [];
  const name = [...typed.replace(/\p{C}/gu, "").trim()].slice(0, MAX_NAME_LENGTH).join("");
  if (!key || !name) return undefined;
  // Other players see the id, so it must not give the key away.
  const id = `a${createHash("sha256").update(key).digest("hex").slice(0, 24)}`;
  return { id, data: { name } };
}
