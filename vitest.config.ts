import { fileURLToPath } from "node:url";
import { defaultExclude, defineConfig } from "vitest/config";
import tsconfig from "./tsconfig.json" with { type: "json" };

// Templates and examples import the package by name; here that name means the source.
const alias = Object.entries(tsconfig.compilerOptions.paths).map(([name, [path]]) => ({
  find: new RegExp(`^${name}$`),
  replacement: fileURLToPath(new URL(path, import.meta.url)),
}));

export default defineConfig({
  resolve: { alias },
  oxc: { decorator: { legacy: true, emitDecoratorMetadata: true } },
  test: {
    include: ["{src,templates,e2e}/**/*.test.{ts,tsx}"],
    exclude: [...defaultExclude, "e2e/package.test.ts"],
    testTimeout: 60_000,
    hookTimeout: 120_000,
    maxWorkers: 2,
  },
});
