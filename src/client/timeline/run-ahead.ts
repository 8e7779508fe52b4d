import type { Setup } from "../../core/protocol/server-packet.ts";
import type { Game, GameOverrides } from "../../core/simulation/game.ts";
import { type ModuleLoader, prepareModule } from "../../game/game-module.ts";
import { openGame } from "../../game/open-game.ts";
import { RoomReplica } from "../../game/room/room-replica.ts";
import { WorldReplica } from "../../game/world/feed/world-replica.ts";
import { WorldInputs } from "../world-inputs.ts";
import { retainPlain } from "./follow-room.ts";
import { retainWorld } from "./follow-world.ts";
import { PredictedTimeline } from "./predicted-timeline.ts";
import type { OpenTimeline } from "./timeline.ts";

/** The server's choices, which may not be the game's own. It alone enforces limits. */
export function overridesOf({ settings: { sync, predict } }: Pick<Setup, "settings">): GameOverrides {
  return { sync, predict, limits: { stateBytes: 2 ** 30, stateDepth: 1024 } };
}

export function runGameAhead(game: Game, setup: Setup): OpenTimeline {
  const isRoom = setup.settings.kind === "room";
  return (port) =>
    Object.assign(
      new PredictedTimeline({
        game,
        setup,
        port,
        retain: isRoom ? retainPlain : retainWorld,
        openReplica: () => (isRoom ? new RoomReplica(game.classes) : new WorldReplica()),
      }),
      isRoom ? {} : { WorldInputs },
    );
}

/** `module` is the game's code as the server sends it, and `load` fetches another of the server's modules. */
export async function runAhead(module: unknown, setup: Setup, load: ModuleLoader): Promise<OpenTimeline> {
  const { program, engine } = await prepareModule(module, load);
  return runGameAhead(openGame(program, overridesOf(setup), engine), setup);
}
