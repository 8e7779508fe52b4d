import { importUrl, retrying } from "../../client/download.ts";
import { importText } from "../../client/import-text.ts";
import { messageOf, TickworkError } from "../../core/errors.ts";
import type { GameBundle } from "../../game/bundle.ts";
import type { GameModule } from "../../game/game-module.ts";
import type { LoadedGame } from "../../game/loaded-game.ts";
import { openRoomRealm, roomIn } from "../../game/open-room.ts";
import type { RapierModule } from "../../game/physics/packages.ts";
import type { Program } from "../../game/realm/realm.ts";
import { hasViews } from "../../game/room/room-game.ts";
import type { PhysicsEngine } from "../../game/world/state/physics-port.ts";

/** What `import game from "./room.ts?game"` gives. */
export interface BundledGame {
  readonly bundle: GameBundle;
  /** The name in its package.json. It keeps apart the saves of games that share an origin. */
  readonly project: string;
  /** If it has physics: where its Rapier is. */
  readonly rapierUrl?: string;
}

/** A game as a page imports it, or as `loadGame` returns it. */
export type LocalGame = BundledGame | LoadedGame;

export type WholeGame = typeof import("./whole-game.ts");

/** How a bundle asks for the entry that holds worlds. */
const REQUIRES_WORLDS = 'require("tickwork")';

export function checkGame(game: LocalGame): void {
  if (typeof game?.bundle?.code === "string") return;
  throw new TickworkError(
    "bad-game",
    'Import the game with ?game, as in: import game from "./room.ts?game". In Node, pass what loadGame returns.',
  );
}

export async function loadLocalGame(game: LocalGame): Promise<LoadedGame> {
  if ("open" in game) return game;
  const { bundle, rapierUrl } = game;
  const type = bundle.engine;
  if (!type || !rapierUrl) return openInPage(bundle, undefined);
  const [{ startEngine }, rapier] = await download("physics", (fragment) =>
    Promise.all([import("../../game/physics/engine.ts"), importUrl(rapierUrl + fragment)]),
  );
  return openInPage(bundle, await startEngine(type, rapier as RapierModule, "private"));
}

/** Evaluates a bundle. It is kept as text, since a save holds the very code that wrote it. */
export async function openInPage(bundle: GameBundle, engine: PhysicsEngine | undefined): Promise<LoadedGame> {
  if (bundle.engine && bundle.engine !== engine?.type) {
    throw new TickworkError(
      "load-failed",
      `The code that wrote this save needs ${bundle.engine}, which this page lacks. Keep importing "tickwork/${bundle.engine}" in the game, or use a save of another name.`,
    );
  }
  const { default: program } = (await importText(`export default ${bundle.code}`).catch((cause) => {
    const advice = "A page's Content-Security-Policy must allow `blob:` in script-src.";
    throw new TickworkError("load-failed", `The game's code did not load. ${advice}`, { cause });
  })) as GameModule;
  const open = await openerOf(program, bundle, engine);
  return { bundle, engine, game: open(), open, describe };
}

/** Loads only what the game uses. */
async function openerOf(
  program: Program,
  bundle: GameBundle,
  engine: PhysicsEngine | undefined,
): Promise<LoadedGame["open"]> {
  if (bundle.code.includes(REQUIRES_WORLDS)) {
    const { openGame } = await loadWholeGame();
    return (overrides) => openGame(program, overrides, bundle.engine && engine);
  }
  const views = hasViews(openRoomRealm(program).exports.default)
    ? await download("runtime", () => import("../../game/room/view-feed.ts"))
    : undefined;
  return (overrides) => roomIn(openRoomRealm(program), overrides, views?.ViewFeed);
}

export function loadWholeGame(): Promise<WholeGame> {
  return download("runtime", () => import("./whole-game.ts"));
}

function download<Result>(part: string, load: (fragment: string) => Promise<Result>): Promise<Result> {
  return retrying(load).catch((cause) => {
    throw new TickworkError("load-failed", `The game's ${part} did not load. ${messageOf(cause)}`, { cause });
  });
}

/** A page has no source map, but the game's functions keep their names. */
function describe(thrown: unknown): string {
  const frames = thrown instanceof Error ? String(thrown.stack).split("\n") : [];
  const names = frames.flatMap((frame) => /([\w$.]+)(?: \(|@)blob:/.exec(frame)?.[1] ?? []);
  return [messageOf(thrown), ...names.map((name) => `    at ${name}`)].join("\n");
}
