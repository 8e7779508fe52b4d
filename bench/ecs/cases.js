// Every library builds the same cases from these descriptions. Each component has one float32, `value`.
//
// `groups` are runs of entities with the same components. A step is one system:
//   { add: C }       adds 1 to C
//   { swap: [C, D] } swaps C and D
//   { spawn: C }     creates an entity with C for each that has A, then reads the query for C
//   { kill: C }      destroys every entity with C, then reads that query
//   { give: C }      adds C to each entity that has A, then reads the query for C
//   { take: C }      removes C again, then reads that query

const LETTERS = [..."ABCDEFGHIJKLMNOPQRSTUVWXYZ"];

const CASES = {
  packed: { groups: [[..."ABCDE"]], steps: [..."ABCDE"].map((add) => ({ add })) },
  simple: {
    groups: ["AB", "ABC", "ABCD", "ABCE"].map((names) => [...names]),
    steps: ["AB", "CD", "CE"].map((names) => ({ swap: [...names] })),
  },
  frag: { groups: LETTERS.map((name) => [name, "Data"]), steps: [{ add: "Data" }, { add: "Z" }] },
  cycle: { groups: [["A"]], steps: [{ spawn: "B" }, { kill: "B" }], isStructural: true },
  "add/remove": { groups: [["A"]], steps: [{ give: "B" }, { take: "B" }], isStructural: true },
};

export const CASE_NAMES = Object.keys(CASES);

/** A case with `count` entities. `entities` lists each one's components; each starts at `firstValue`. */
export function caseOf(name, count) {
  const { groups, steps, isStructural = false } = CASES[name];
  return {
    count,
    steps,
    isStructural,
    components: [...new Set([...groups.flat(), ...steps.flatMap((step) => Object.values(step).flat())])],
    entities: Array.from(
      { length: count },
      (_, index) => groups[Math.floor((index * groups.length) / count)],
    ),
  };
}

/** Which system a step is. */
export const kindOf = (step) => Object.keys(step)[0];

/** The components that a step's query asks for. */
export const queryOf = (step) => Object.values(step).flat();

/** What a component starts at: different for each, so that swaps show. */
export const firstValue = (component) => component.charCodeAt(0);
