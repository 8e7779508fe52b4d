import { defineConfig } from "tickwork/server";
import cards from "./cards/tickwork.config.ts";
import { chess, inbox } from "./chess/tickwork.config.ts";

// The example games, as `npm start` serves them: each under the folder of its name.
export default defineConfig({
  games: {
    "tower-defense": "./tower-defense/room.ts",
    cards: { ...cards, entry: "./cards/room.ts" },
    chess: { ...chess, entry: "./chess/room.ts" },
    "chess-inbox": { ...inbox, entry: "./chess/inbox.ts" },
    arena: "./arena/game.ts",
    shooter: "./shooter/room.ts",
    football: "./football/game.ts",
    playground: "./playground/game.ts",
    minimal: "./minimal/room.ts",
  },
});
