import { entityRows } from "./entities.js";
import { shapeRows } from "./shapes.js";
import { tileMapRows } from "./tile-map.js";
import { towerDefenseRows } from "./tower-defense.js";
import { worldRows } from "./world-entities.js";

export default async function* ({ wanted }) {
  yield* entityRows(wanted);
  yield* worldRows(wanted);
  yield* towerDefenseRows(wanted);
  yield* shapeRows(wanted);
  yield* tileMapRows(wanted);
}
