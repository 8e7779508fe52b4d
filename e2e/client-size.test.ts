import { expect, it } from "vitest";
import { clientGzipBytes } from "../bench/waits/client-size.js";

it("keeps the client of a state-synced room within 15 kB gzipped", async () => {
  expect(await clientGzipBytes(["connect"])).toBeLessThanOrEqual(15_000);
});

it("keeps it within 18 kB with its interpolator", async () => {
  expect(await clientGzipBytes(["connect", "createInterpolator"])).toBeLessThanOrEqual(18_000);
});
