import { expect, it } from "vitest";
import { clientGzipBytes } from "../bench/waits/client-size.js";

it("keeps the client of a state-synced room, with its interpolator, within 18 kB gzipped", async () => {
  expect(await clientGzipBytes(["connect", "createInterpolator"])).toBeLessThanOrEqual(18_000);
});
