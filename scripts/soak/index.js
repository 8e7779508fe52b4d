// npm run soak [-- --only limits|churn] [--case <text>] [--minutes 30]
//
// Both parts run against real server processes, on loopback. `--case` picks limits by name; `--minutes` is the churn's.
import assert from "node:assert/strict";
import { parseArgs } from "node:util";
import { churn } from "./churn/index.js";
import { tryLimits } from "./limits/index.js";

const { values } = parseArgs({
  options: {
    only: { type: "string" },
    case: { type: "string", default: "" },
    minutes: { type: "string", default: "30" },
  },
});
const minutes = Number(values.minutes);
assert(minutes > 0 && minutes <= 24 * 60, "--minutes is a number above 0, up to a day's");
const parts = { limits: () => tryLimits(values.case), churn: () => churn(minutes * 60_000) };
assert(values.only === undefined || Object.hasOwn(parts, values.only), "--only is limits or churn");
for (const [name, run] of Object.entries(parts)) if ((values.only ?? name) === name) await run();
console.log("The soak passed.");
