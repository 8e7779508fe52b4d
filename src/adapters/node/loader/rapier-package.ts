import { createRequire } from "node:module";
import { dirname, join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { TickworkError } from "../../../core/errors.ts";
import { installCommand, RAPIER_PACKAGES } from "../../../game/physics/packages.ts";
import type { SimulationType } from "../../../game/world/schema/schema.ts";
import type { PhysicsEngine } from "../../../game/world/state/physics-port.ts";

/** Starts the engine of the game whose entry module is, or once was, at `entry`. */
export async function loadEngine(type: SimulationType, entry: string): Promise<PhysicsEngine> {
  // The query makes it a copy that nothing else in the process uses.
  const url = `${pathToFileURL(findRapier(type, entry))}?tickwork`;
  const [{ startEngine }, rapier] = await Promise.all([
    import("../../../game/physics/engine.ts"),
    import(/* @vite-ignore */ url),
  ]);
  return startEngine(type, rapier, "private");
}

/** The path of Rapier's ES module. A linked copy of this package cannot see a project's, so both are asked. */
export function findRapier(type: SimulationType, entry: string): string {
  const { name } = RAPIER_PACKAGES[type];
  for (const from of [resolve(entry), import.meta.url, resolve("package.json")]) {
    try {
      return join(dirname(createRequire(from).resolve(name)), "rapier.mjs");
    } catch {
      // It may be in the next place.
    }
  }
  throw new TickworkError(
    "missing-package",
    `\`simulationType: ${type}\` needs Rapier, which is not installed. Run: ${installCommand(type)}`,
  );
}
