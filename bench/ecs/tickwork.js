import { ECSSystem, EntitiesManager, Prefab } from "../../dist/game/index.js";
import { bundledSystem } from "./bundled.js";
import { firstValue, kindOf, queryOf } from "./cases.js";
import { generatedRunner } from "./generated.js";
import { ownCopy } from "./own-copy.js";

/** A standalone runner on generated code, whose loops are in `style`: "indexed", "for…of" or "unbundled for…of". */
export async function tickwork({ count, components, entities, steps }, style = "for…of") {
  const queries = [...components.map((name) => [name]), ...steps.map(queryOf)];
  const Runner = await generatedRunner({
    components: Object.fromEntries(components.map((name) => [name, { value: "float32" }])),
    filters: Object.fromEntries(queries.map((include) => [`With${include.join("")}`, { include }])),
  });
  const { classes } = Runner;
  const systems = [];
  for (const step of steps) {
    const { indexed, forOf } = await ownCopy("tickwork-systems.js");
    const kind = kindOf(step);
    const System =
      style === "for…of" ? await bundledSystem(kind) : (style === "indexed" ? indexed : forOf)[kind];
    const filter = classes[`With${queryOf(step).join("")}`];
    ECSSystem(EntitiesManager, classes.WithA, filter, ...queryOf(step).map((name) => classes[name]))(System);
    systems.push(System);
  }
  const runner = new Runner({ systems, config: { maxEntities: 2 * count } });
  for (const has of entities) {
    const prefab = Prefab.create(runner.entities);
    for (const name of has) prefab.with(classes[name], { value: firstValue(name) });
    prefab.build();
  }
  return {
    tick: () => runner.step(),
    sum: (name) =>
      [...runner.Core[`With${name}`]].reduce(
        (sum, entity) => sum + runner.Core[name].unsafe.value[entity],
        0,
      ),
  };
}
