import type { Program } from "../../../game/realm/realm.ts";
import type { Places } from "./places.ts";

/** Compiles a bundle's code under the name by which `places` knows it in stack traces. */
export function compileProgram(code: string, places: Pick<Places, "scriptName">): Program {
  // biome-ignore lint/security/noGlobalEval: V8 keeps every `vm.Script` until memory runs short, some 60 kB a reload
  return globalThis.eval(`"use strict"; ${code}\n//# sourceURL=${places.scriptName}`);
}
