import { messageOf } from "../../core/errors.ts";
import type { Game } from "../../core/simulation/game.ts";
import { gameIn, openGameRealm } from "../../game/open-game.ts";
import type { Program, Realm } from "../../game/realm/realm.ts";
import type { Room } from "../../game/room/contract.ts";
import type { PhysicsEngine } from "../../game/world/state/physics-port.ts";
import { CountedCode } from "./counted-code.ts";
import type { Outline } from "./outline.ts";
import { namesDeclaredBy } from "./scan/statements.ts";
import { StepCounter } from "./step-counter.ts";
import type { Problem } from "./verdict.ts";
import type { WriteTrace } from "./write-trace.ts";

const VARIABLES = "__tickworkVariables";
/** Thousands of made-up ticks must not fill the author's terminal. */
const SILENT_CONSOLE = new Proxy({}, { get: () => () => undefined });

/** The game under examination. It is only ever run in realms of its own, so live rooms are never touched. */
export class GameUnderTest {
  /** Counts what runs in any of its realms. */
  readonly counter = new StepCounter();
  readonly #code: CountedCode;
  readonly #program: Program;

  constructor(
    readonly outline: Outline,
    readonly engine?: PhysicsEngine,
    trace?: WriteTrace,
  ) {
    const { code } = outline.bundle;
    const names = outline.ownStatements().flatMap(namesDeclaredBy);
    // Added after the last module, so that every position stays where the source map has it.
    const end = outline.modules.end - 1;
    const peek = `;exports.${VARIABLES} = { ${names.join(", ")} };`;
    this.#code = new CountedCode(outline.bundle, code.slice(0, end) + peek + code.slice(end), trace);
    this.#program = this.#code.compile(this.counter);
  }

  openRealm(): Realm {
    return openGameRealm(this.#program, this.engine, { console: SILENT_CONSOLE });
  }

  /** The game in one of its realms: by default a fresh one. */
  open(realm: Realm = this.openRealm()): Game {
    return gameIn(realm, {}, this.engine);
  }

  /** The room in one of its realms, with `tick` in place of its own. */
  openWithTick(
    realm: Realm,
    tick: (room: Room<unknown>, ...args: Parameters<Room<unknown>["tick"]>) => unknown,
  ): Game {
    const room = realm.exports.default as Room<unknown>;
    return gameIn({ ...realm, exports: { default: { ...room, tick: tick.bind(undefined, room) } } });
  }

  /** The author's top-level variables in one of its realms, as they were once it had loaded. */
  variablesIn(realm: Realm): Record<string, unknown> {
    return realm.exports[VARIABLES] as Record<string, unknown>;
  }

  /** The loop in which the counter last stopped the game; for a package's, the call that led to it. */
  placeOfHang(): string | undefined {
    const { loop, error } = this.counter.stop ?? {};
    return (loop !== undefined && this.outline.placeAt(loop)) || this.#code.framesOf(error)[0];
  }

  /** Something that the game threw, at the innermost of its own frames. */
  problemFrom(thrown: unknown, lead = ""): Problem {
    return { message: lead + messageOf(thrown), place: this.#code.framesOf(thrown)[0] };
  }
}
