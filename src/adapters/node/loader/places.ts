import { dirname, isAbsolute, relative, resolve } from "node:path";
import { decodedMappings, originalPositionFor, TraceMap } from "@jridgewell/trace-mapping";
import { messageOf } from "../../../core/errors.ts";
import { type GameBundle, isPackagePath } from "../../../game/bundle.ts";

const MAX_FRAMES = 5;
const MAX_CAUSES = 4;

/** `file:line:column`, both counted from 1; the path is relative if the file lies under the working folder. */
export function formatPlace(file: string, line: number, column: number): string {
  return `${displayPath(file)}:${line}:${column}`;
}

/** A path as it is shown to the author. */
export function displayPath(file: string): string {
  const nearby = relative(process.cwd(), file);
  return nearby.startsWith("..") || isAbsolute(nearby) ? file : nearby;
}

/** Leads from positions in a bundle's code back to the author's files. */
export class Places {
  /** What stack traces call the bundle's code. */
  readonly scriptName: string;
  readonly #bundle: GameBundle;
  #map: TraceMap | undefined;

  constructor(bundle: GameBundle) {
    this.#bundle = bundle;
    this.scriptName = `tickwork-game-${bundle.hash}`;
  }

  /** The place for a line (from 1) and column (from 0), unless it is in a package or the bundler's own code. */
  ownPlaceAt(line: number, column: number): string | undefined {
    const found = originalPositionFor(this.#traceMap(), { line, column });
    if (found.source === null || isPackagePath(found.source)) return undefined;
    return formatPlace(resolve(dirname(this.#bundle.entry), found.source), found.line, found.column + 1);
  }

  /** Whose code a run of lines (from 1) is, going by the first of them that has a source. */
  authorOf(firstLine: number, lastLine: number): "author" | "package" | "bundler" {
    const map = this.#traceMap();
    const lines = decodedMappings(map);
    for (let line = firstLine; line <= lastLine; line++) {
      const source = lines[line - 1]?.find((segment) => segment.length > 1)?.[1];
      if (source !== undefined) return isPackagePath(map.sources[source] ?? "") ? "package" : "author";
    }
    return "bundler";
  }

  /** The author's own frames in the stack of an error or of its cause, innermost first. */
  framesOf(thrown: unknown): string[] {
    const pattern = new RegExp(`^\\s+at .*${this.scriptName}:(\\d+):(\\d+)\\)?$`, "gm");
    let frames: string[] = [];
    let error = thrown;
    for (let depth = 0; error instanceof Error && depth < MAX_CAUSES; depth++, error = error.cause) {
      const own = [...String(error.stack).matchAll(pattern)].flatMap(
        ([, line, column]) => this.ownPlaceAt(Number(line), Number(column) - 1) ?? [],
      );
      if (own.length > 0) frames = own;
    }
    return [...new Set(frames)].slice(0, MAX_FRAMES);
  }

  /** The message, then a line for each of the author's frames. */
  describe(thrown: unknown): string {
    return [messageOf(thrown), ...this.framesOf(thrown).map((place) => `    at ${place}`)].join("\n");
  }

  #traceMap(): TraceMap {
    this.#map ??= new TraceMap(this.#bundle.map);
    return this.#map;
  }
}
