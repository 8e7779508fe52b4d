import { Script } from "node:vm";
import type { Program } from "../realm/realm.ts";
import type { Places } from "./places.ts";

/** Compiles a bundle's code under the name by which `places` knows it in stack traces. */
export function compileProgram(code: string, places: Places): Program {
  return new Script(code, { filename: places.scriptName }).runInThisContext();
}
