import { BitWriter } from "../../core/codec/bit-writer.ts";
import { KindTable } from "../../core/codec/kind-table.ts";
import { copyPlain } from "../../core/codec/plain.ts";
import { fromSavedText } from "../../core/codec/saved-text.ts";
import { compileShape } from "../../core/codec/shape-compiler.ts";
import { TreeCapture } from "../../core/codec/tree-capture.ts";
import { TreeChain } from "../../core/codec/tree-chain.ts";
import { TickworkError } from "../../core/errors.ts";
import { Hasher } from "../../core/math/hash.ts";
import { KeyedRandom } from "../../core/math/keyed-random.ts";
import {
  DEFAULT_OPENING,
  DEFAULT_STATE_LIMITS,
  type Game,
  type GameOverrides,
  type Opening,
  type Seed,
} from "../../core/simulation/game.ts";
import { mayReadArgument } from "../../core/simulation/parameters.ts";
import { PackageScope } from "../realm/package-scope.ts";
import type { Realm } from "../realm/realm.ts";
import { checkReturned } from "./check-returned.ts";
import { literalOf } from "./renew-lists.ts";
import { checkRoom, type RoomDefinition } from "./room-definition.ts";
import { HistoryRecorder, type SavedMoment } from "./room-history.ts";
import { type RoomKit, RoomSimulation } from "./room-simulation.ts";
import { SharedFeed } from "./shared-feed.ts";
import type { ViewFeed } from "./view-feed.ts";

/** `init` draws from a tick that no game runs, so its draws tell nothing of theirs. */
const INIT_TICK = -1;
const MIGRATE_TICK = -2;

/** Whether a room's default export has each player sent a view of its own. */
export function hasViews(exported: unknown): boolean {
  const { view, interest } = Object(exported) as Partial<RoomDefinition["room"]>;
  return Boolean(view || interest);
}

/** The game that a room's default export describes. Throws `"bad-game"` if it cannot work. One that `hasViews` needs `Views`. */
export function createRoomGame(
  exported: unknown,
  realm: Realm,
  overrides: GameOverrides = {},
  Views?: typeof ViewFeed,
): Game {
  const definition = checkRoom(exported, overrides);
  const { room, settings, notices } = definition;
  const packages = realm.packages ?? new PackageScope();
  const kit = createKit(
    definition,
    new KindTable(definition.classes, realm.date),
    packages,
    overrides,
    Views,
  );
  const { recorder, kinds } = kit;

  function firstState(seed: Seed, opening: Opening = DEFAULT_OPENING): unknown {
    if (room.init === undefined) return undefined;
    const random = new KeyedRandom(seed);
    random.seek(INIT_TICK);
    const init = (): unknown =>
      room.init?.({ ...opening, options: copyPlain(opening.options), roster: copyPlain(opening.roster) });
    const first = realm.duringInit(
      () => random.next(),
      () => packages.during(seed, INIT_TICK, Date.now, init),
    );
    return checkReturned(first, "init", "Return the first state.");
  }

  function migrated(seed: Seed, saved: Uint8Array): unknown {
    const gone = new Set<string>();
    const [old] = parseSaved(saved, kinds, gone);
    if (old === undefined) return firstState(seed);
    const [name] = gone;
    if (name !== undefined && !room.migrate) {
      throw new TickworkError(
        "bad-save",
        `The saved state has instances of ${name}, which \`classes\` no longer lists. If it was renamed, keep its old name ` +
          `too, as in \`classes: { NewName, ${name}: NewName }\`. Or write \`migrate(state)\`, which gets them as plain objects.`,
      );
    }
    if (!room.migrate) return old;
    // Each migration of a room has draws of its own, so that it repeats no id of an earlier one.
    const digest = saved.reduce((hasher, byte) => hasher.word(byte), new Hasher()).digest();
    const next = packages.during(seed, MIGRATE_TICK - digest, undefined, () => room.migrate?.(old));
    return checkReturned(next, "migrate", "Return the reshaped state.");
  }

  return {
    settings,
    notices,
    classes: definition.classes,
    create: (seed, opening) => new RoomSimulation(kit, seed, firstState(seed, opening)),
    createBlank: (seed) => new RoomSimulation(kit, seed, undefined),
    restore: (seed, saved) => {
      const [state, ...moments] = parseSaved(saved, kinds);
      return new RoomSimulation(kit, seed, state, recorder?.restore(moments));
    },
    // Other code may remember other things, so the history starts again.
    migrate: (seed, saved) => new RoomSimulation(kit, seed, migrated(seed, saved)),
    validateInput: (_lane, _id, data) => data,
    paceKind: () => undefined,
  };
}

function createKit(
  definition: RoomDefinition,
  kinds: KindTable,
  packages: PackageScope,
  { mayGenerateCode = true, limits = DEFAULT_STATE_LIMITS }: GameOverrides,
  Views: typeof ViewFeed | undefined,
): RoomKit {
  const { room, precision } = definition;
  const capture = new TreeCapture(limits, { kinds, restsOn: precision.grids });
  capture.findsEveryRow = definition.interest !== undefined;
  const recorder = room.history && new HistoryRecorder(definition, limits, kinds);
  const writer = new BitWriter();
  const kit: RoomKit = {
    definition,
    kinds,
    packages,
    capture,
    recorder,
    viewReadsTick: room.view !== undefined && mayReadArgument(room.view, 2),
    openFeed(state) {
      // No client opens a feed, so no browser is ever asked to generate code.
      for (const each of mayGenerateCode ? [capture, recorder?.capture] : [])
        each?.shapes.compileWith(compileShape);
      if (mayGenerateCode) kit.literalOf = literalOf;
      if (!hasViews(room))
        return new SharedFeed(state, precision, new TreeChain(writer, precision.quantizer));
      if (!Views) throw new Error("This room has views, and was opened without the code for them.");
      return new Views(state, definition, capture, writer);
    },
  };
  return kit;
}

/** Instances of classes that `kinds` lacks come back as plain objects, and the names of those are added to `gone`. */
function parseSaved(
  saved: Uint8Array,
  kinds: KindTable,
  gone = new Set<string>(),
): [state?: unknown, ...moments: SavedMoment[]] {
  try {
    const lines =
      saved.length === 0 ? [] : new TextDecoder("utf-8", { fatal: true }).decode(saved).split("\n");
    return lines.map((line) => fromSavedText(line, kinds, gone)) as [unknown, ...SavedMoment[]];
  } catch (cause) {
    const message = "The saved state is not a room's: it is damaged, or a world saved it. Start a new room.";
    throw new TickworkError("bad-save", message, { cause });
  }
}
