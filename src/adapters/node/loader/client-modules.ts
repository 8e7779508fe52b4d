/* What a server sends to clients that run its game. A page thus bundles no Rapier, and always has the server's. */
import { readFile } from "node:fs/promises";
import type { GameBundle } from "../../../game/bundle.ts";
import type { GameModule } from "../../../game/game-module.ts";
import { rapierModuleName } from "../../../game/physics/packages.ts";
import { findRapier } from "./rapier-package.ts";

/** The names of the modules that a bundle's clients need: its own, and its Rapier's. */
export function moduleNames({ hash, engine }: GameBundle): string[] {
  return engine ? [hash, rapierModuleName(engine)] : [hash];
}

/** The text of one of them. */
export async function clientModule(bundle: GameBundle, name: string): Promise<string> {
  const { hash, engine, entry } = bundle;
  const code = bundle.clientCode ?? bundle.code;
  if (!engine) return `export default ${code}`;
  if (name !== hash) return readFile(findRapier(engine, entry), "utf8");
  const needs: GameModule["engine"] = { type: engine, module: rapierModuleName(engine) };
  return `export const engine = ${JSON.stringify(needs)}; export default ${code}`;
}
