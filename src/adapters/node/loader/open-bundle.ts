import { TickworkError } from "../../../core/errors.ts";
import type { Game, GameOverrides } from "../../../core/simulation/game.ts";
import { badGame } from "../../../core/simulation/settings.ts";
import type { GameBundle } from "../../../game/bundle.ts";
import type { LoadedGame } from "../../../game/loaded-game.ts";
import { openGame } from "../../../game/open-game.ts";
import type { PhysicsEngine } from "../../../game/world/state/physics-port.ts";
import { withCpuLimit } from "../cpu-limit.ts";
import { compileProgram } from "./compile-program.ts";
import { displayPath, Places } from "./places.ts";
import { loadEngine } from "./rapier-package.ts";

const LOAD_TIMEOUT_MS = 5000;

/** Evaluates a bundle. What its modules throw as they load comes back with its place in the message. */
export function loadBundle<State = unknown, Cmd = unknown>(
  bundle: GameBundle,
  engine?: PhysicsEngine,
): LoadedGame<State, Cmd> {
  const places = new Places(bundle);

  function located<Result>(load: () => Result): Result {
    try {
      return load();
    } catch (thrown) {
      const code = thrown instanceof TickworkError ? thrown.code : "load-failed";
      const entry = places.framesOf(thrown).length === 0 ? `\n    at ${displayPath(bundle.entry)}` : "";
      throw new TickworkError(code, places.describe(thrown) + entry, { cause: thrown });
    }
  }

  const program = located(() => compileProgram(bundle.code, places));
  let clientProgram = bundle.clientCode === undefined ? program : undefined;

  function open(overrides?: GameOverrides): Game<State> {
    return located(() => {
      if (overrides?.isClient) {
        clientProgram ??= compileProgram(bundle.clientCode as string, { scriptName: "tickwork-client" });
        return openGame<State>(clientProgram, overrides, engine);
      }
      const game = openGame<State>(program, overrides, engine);
      if (bundle.clientCode === undefined || game.settings.sync !== "rollback") return game;
      throw badGame(
        "`import.meta.server` cannot keep code on the server under rollback, where every client runs the whole " +
          'tick. Set `sync: "state"`, or remove it.',
      );
    });
  }

  let game: Game<State> | undefined;
  withCpuLimit((limit) =>
    limit(LOAD_TIMEOUT_MS, () => {
      game = open();
    }),
  );
  if (!game) {
    throw new TickworkError(
      "load-failed",
      `${displayPath(bundle.entry)} was still loading after ${LOAD_TIMEOUT_MS} ms. Look for an endless loop outside any function.`,
    );
  }
  return { bundle, engine, game, open, describe: (thrown) => places.describe(thrown) };
}

/** Loads whatever the bundle needs beside itself, then evaluates it. Every loader comes in by this door. */
export async function openBundle<State = unknown, Cmd = unknown>(
  bundle: GameBundle,
): Promise<LoadedGame<State, Cmd>> {
  return loadBundle<State, Cmd>(bundle, bundle.engine && (await loadEngine(bundle.engine, bundle.entry)));
}
