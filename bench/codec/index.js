import { entityRows } from "./entities.js";

export default async function* ({ wanted }) {
  yield* entityRows(wanted);
}
