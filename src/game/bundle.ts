import type { SimulationType } from "./world/schema/schema.ts";

/** A game's code and all that it imports, ready to run in a realm. Plain JSON. */
export interface GameBundle {
  /** One function expression, a `Program`. It holds no paths. */
  readonly code: string;
  /** If the game uses `import.meta.server`: what browsers are sent in place of `code`. */
  readonly clientCode?: string;
  /** The source map, as JSON. Its sources are relative to the entry's folder. */
  readonly map: string;
  /** Names the code: the same sources give the same hash wherever they lie. */
  readonly hash: string;
  /** The path of the entry module. */
  readonly entry: string;
  /** The files that it was built from, and the folders that its globs look in, to watch. */
  readonly files: readonly string[];
  /** The physics engine that it imports, which must be started before it is evaluated. */
  readonly engine?: SimulationType;
}

/** The files that game code may be made of. */
export const SOURCE_FILE = /\.(?:[cm]?[jt]sx?|json)$/;

/** Systems are injected by their parameters' types. This wins over any tsconfig.json, which the bundler warns of. */
export const SYSTEM_DECORATORS = { decorator: { legacy: true, emitDecoratorMetadata: true } };

/** Whether a path, relative to the entry's folder, lies in an npm package and so is not the author's own code. */
export function isPackagePath(relativePath: string): boolean {
  return /(?:^|[\\/])node_modules[\\/]/.test(relativePath);
}
