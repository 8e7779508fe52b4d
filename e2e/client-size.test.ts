import { expect, it } from "vitest";
import { clientGzipBytes } from "../bench/waits/client-size.js";

it("keeps the client of a state-synced room, with its interpolator, within 18 kB gzipped", async () => {
  expect(await clientGzipBytes(["connect", "createInterpolator"])).toBeLessThanOrEqual(18_000);
});

// The target is 50 kB, and is missed. This only keeps it from growing unnoticed.
it("keeps what `tickwork/local` loads for a state-synced room within 136 kB gzipped", async () => {
  expect(await clientGzipBytes(["openLocal"], "adapters/page")).toBeLessThanOrEqual(136_000);
});
