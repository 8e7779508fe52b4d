import { defineConfig } from "tickwork/server";

// The example games, as `npm start` serves them: each under the folder of its name.
export default defineConfig({
  games: {
    "tower-defense": "./tower-defense/room.ts",
    cards: "./cards/room.ts",
    arena: "./arena/game.ts",
    minimal: "./minimal/room.ts",
  },
});
