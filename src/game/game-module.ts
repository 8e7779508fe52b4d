import type { RapierModule } from "./physics/packages.ts";
import type { Program } from "./realm/realm.ts";
import type { SimulationType } from "./world/schema/schema.ts";
import type { PhysicsEngine } from "./world/state/physics-port.ts";

/** A game's code, as a server sends it. */
export interface GameModule {
  readonly default: Program;
  /** The engine that it needs, and the name under which the server has that Rapier. */
  readonly engine?: { readonly type: SimulationType; readonly module: string };
}

/** Imports one of a server's modules by name. */
export type ModuleLoader = (name: string) => Promise<unknown>;

/** Loads and starts what a game's module needs, for `openGame`. A game without physics loads nothing more. */
export async function prepareModule(
  module: unknown,
  load: ModuleLoader,
  access: "private" | "shared" = "private",
): Promise<{ program: Program; engine?: PhysicsEngine }> {
  const { default: program, engine } = module as GameModule;
  if (!engine) return { program };
  const [{ startEngine }, rapier] = await Promise.all([import("./physics/engine.ts"), load(engine.module)]);
  return { program, engine: await startEngine(engine.type, rapier as RapierModule, access) };
}
