// A page loads this for a world, or for a room whose clients run its code.
export { followWorld } from "../../client/timeline/follow-world.ts";
export { overridesOf, runGameAhead } from "../../client/timeline/run-ahead.ts";
export { openGame } from "../../game/open-game.ts";
