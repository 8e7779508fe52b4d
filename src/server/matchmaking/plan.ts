import type { Search } from "../../protocol/search.ts";
import type { Creation } from "../rooms/game-rooms.ts";
import type { Pin, RoomName, Store } from "../store/store.ts";
import { isServersKey } from "./keys.ts";

/** Longer than a client goes on trying. */
const PLAN_MS = 60_000;

/** A room that has a key and is yet to be made. It is in the store, so whichever node is asked first can make it. */
export interface Plan {
  readonly find: Search["kind"];
  readonly creation: Creation;
  /** The player who asked for it, and so has not guessed its key. */
  readonly maker?: string;
}

/** It fails if the key has a plan already. */
export function pinPlan({ game, key }: RoomName, plan: Plan): Pin {
  return { board: `plans/${game}`, id: key, was: "", json: JSON.stringify(plan), forMs: PLAN_MS };
}

/** A plan is spent once its room has been written, so that a match that ends quickly is not played twice. */
export async function readPlan(store: Store, name: RoomName): Promise<Plan | undefined> {
  if (!isServersKey(name.key)) return undefined;
  const slip = (await store.readSlips(`plans/${name.game}`, name.key)).at(0);
  return slip && !(await store.readLog(name))?.length ? JSON.parse(slip.json) : undefined;
}
