import { writeFileSync } from "node:fs";
import { compileProgram } from "../../dist/adapters/node/loader/compile-program.js";
import { Places } from "../../dist/adapters/node/loader/places.js";
import { openGameRealm } from "../../dist/game/open-game.js";
import { buildBundle } from "../../dist/tools/bundle/build-bundle.js";
import { withSchemaFile } from "./generated.js";
import { forOf } from "./tickwork-systems.js";

let copies = 0;

/** The `for…of` system of this kind, as a server runs it: through the bundler, and in a realm. */
export function bundledSystem(kind) {
  return withSchemaFile({}, async (path) => {
    // The number keeps the engine from sharing what it learns of two systems with the same text.
    const source = `import { ECSSystem } from "tickwork";
      const assert = { equal(a, b) { if (a !== b) throw new Error("Wrong count in system ${copies++}"); } };
      ${Object.getPrototypeOf(forOf[kind])}
      export const System = ${forOf[kind]};
      ECSSystem()(System);`;
    writeFileSync(`${path}.js`, source);
    const bundle = await buildBundle(`${path}.js`);
    return openGameRealm(compileProgram(bundle.code, new Places(bundle))).exports.System;
  });
}
