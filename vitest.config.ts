import { fileURLToPath } from "node:url";
import { defaultExclude, defineConfig } from "vitest/config";
import tsconfig from "./tsconfig.json" with { type: "json" };

// Templates and examples import the package by name; here that name means the source.
const alias = Object.entries(tsconfig.compilerOptions.paths).map(([name, [path]]) => ({
  find: new RegExp(`^${name}$`),
  replacement: fileURLToPath(new URL(path, import.meta.url)),
}));

/** What plays in browsers, on several processes or across restarts. It takes minutes, so `npm run test:played` has it, one file at a time. */
const GAMES =
  "arena,cards,chess,football,gallery,input,minimal,physics,playground,shooter,tower-defense,tutorial";
const BROWSERS = "dev,dev-access,downloads,engines,godot,local,old-browsers,replay,tls,web-transport";
const PROCESSES =
  "caching,cli,cluster,crash,deployment,operations,outside-recipes,portals,signals,time,watchdog,workers";
const SERVERS = "deploys,durability,redis-loss,web-transport/gateway,workers/workers";
const PLAYED = [
  `e2e/{{${GAMES},devtools}*,${BROWSERS},${PROCESSES}}.test.ts`,
  `src/adapters/node/{${SERVERS}}.test.ts`,
];

export default defineConfig({
  resolve: { alias },
  oxc: { decorator: { legacy: true, emitDecoratorMetadata: true } },
  test: {
    testTimeout: 120_000,
    hookTimeout: 120_000,
    // Many tests wait on sockets and leases, so there is room for a worker more than there are cores.
    maxWorkers: 3,
    projects: [
      {
        extends: true,
        test: {
          name: "suite",
          include: ["{src,templates,e2e}/**/*.test.{ts,tsx}"],
          exclude: [...defaultExclude, "e2e/package*.test.ts", ...PLAYED],
        },
      },
      {
        extends: true,
        test: { name: "played", include: PLAYED, maxWorkers: 1, sequence: { groupOrder: 1 } },
      },
    ],
  },
});
