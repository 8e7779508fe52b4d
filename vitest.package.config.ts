import { defineConfig } from "vitest/config";

// Real installs take minutes and need the registry, so they stay out of `npm test`.
export default defineConfig({
  test: {
    include: ["e2e/package*.test.ts"],
    fileParallelism: false,
    testTimeout: 300_000,
    // Deleting a dozen installs can take five minutes.
    hookTimeout: 1_200_000,
  },
});
