import { bytesRows } from "./bytes.js";
import { roomRows, worldRows } from "./correction.js";
import { kitRows } from "./kit.js";

export default async function* ({ wanted }) {
  yield* worldRows(wanted);
  yield* roomRows(wanted);
  yield* bytesRows(wanted);
  yield* kitRows(wanted);
}
