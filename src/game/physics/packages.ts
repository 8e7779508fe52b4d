import type { SimulationType } from "../world/schema/schema.ts";

/** A Rapier package, as imported. */
export interface RapierModule {
  init(): Promise<void>;
  version(): string;
}

/** The Rapier of each simulation type. Another version computes other bits, and reads other snapshots. */
export const RAPIER_PACKAGES: Readonly<Record<SimulationType, { name: string; version: string }>> = {
  physics2d: { name: "@dimforge/rapier2d-deterministic-compat", version: "0.20.0" },
  physics3d: { name: "@dimforge/rapier3d-deterministic-compat", version: "0.21.0" },
};

/** The command that installs it. */
export function installCommand(type: SimulationType): string {
  const { name, version } = RAPIER_PACKAGES[type];
  return `npm install --save-exact ${name}@${version}`;
}

/** What a server calls it, among the code that it serves. */
export function rapierModuleName(type: SimulationType): string {
  return `${type}-${RAPIER_PACKAGES[type].version.replaceAll(".", "-")}`;
}
