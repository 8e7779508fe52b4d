import type { Game, GameOverrides } from "../core/simulation/game.ts";
import type { GameBundle } from "./bundle.ts";
import type { PhysicsEngine } from "./world/state/physics-port.ts";

/** A game's bundle, evaluated in this process. */
export interface LoadedGame<State = unknown, Cmd = unknown, View = State, Action = unknown> {
  readonly bundle: GameBundle;
  /** The physics engine that the bundle asks for, started. */
  readonly engine?: PhysicsEngine;
  /** The game in its first realm, with its own settings. */
  readonly game: Game<State>;
  /** @internal The game in a fresh realm. */
  open(overrides?: GameOverrides): Game<State>;
  /** @internal The message of something that game code threw, then the TypeScript place of each of its own frames. */
  describe(thrown: unknown): string;
  /** Never set: it carries the type of the game's held input. */
  readonly cmd?: Cmd;
  /** Never set: it carries the type of what clients are sent. */
  readonly view?: View;
  /** Never set: it carries the type of what clients send as events. */
  readonly action?: Action;
}
