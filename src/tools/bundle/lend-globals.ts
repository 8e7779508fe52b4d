import { createHash } from "node:crypto";
import type MagicString from "magic-string";
import type { ESTree, VisitorObject } from "rolldown/utils";

const SOURCES = ["Math", "Date", "performance", "crypto"];
const GLOBAL_OBJECTS = ["globalThis", "self", "global", "window"];
const LENT = [...SOURCES, ...GLOBAL_OBJECTS];

/** Spares most of a package's files a parse. */
export const MAY_BORROW = new RegExp(`\\b(?:${LENT.slice(1).join("|")}|Math(?!\\.(?!random)\\w))\\b`);

/**
 * Packages that keep a generator or a counter in their module, and the edits that tie it to the present run.
 * Any other such package, or a version that these no longer match, is left for the doctor's play to judge.
 */
const MEMORIES: Readonly<Record<string, readonly [found: RegExp, replacement: string][]>> = {
  three: [[/\b_\w*[iI]d(?:\$\d+)? ?\+\+/g, "__tickworkId($&, STREAM)"]],
  "matter-js": [
    [/\b(?:Common\._nextId|Body\._nextCollidingGroupId)\+\+/g, "__tickworkId($&, STREAM)"],
    [/\bBody\._nextNonCollidingGroupId--/g, "-__tickworkId(-$&, STREAM)"],
    [/\bBody\._nextCategory = 0x0001;/g, '$& __tickworkPerRun(Body, ["_nextCategory"]);'],
    [
      /\bCommon\._seed = 0;/g,
      '$& __tickworkPerRun(Common, ["_seed"], (own) => own._seed = Math.floor(Math.random() * 233280));',
    ],
  ],
  "rot-js": [
    [
      /\bnew RNG\(\)\.setSeed\(Date\.now\(\)\)/g,
      '__tickworkPerRun($&, ["_seed", "_s0", "_s1", "_s2", "_c"], (own) => own.setSeed(1 + Math.floor(Math.random() * 0xffffffff)), true)',
    ],
  ],
  uuid: [
    [
      /\bconst _state = \{\};/g,
      'const _state = /* @__PURE__ */ __tickworkPerRun({}, ["msecs", "nsecs", "seq", "node", "clockseq"]);',
    ],
  ],
};

/** The name of the package that a file lies in. */
function packageOf(file: string): string {
  return /.*node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(file.replaceAll("\\", "/"))?.[1] ?? "";
}

/** The stream of random numbers of a file's package. Stream 0 is `ctx.random`'s. */
export function streamOf(file: string): number {
  return 1 + createHash("sha256").update(packageOf(file)).digest().readUInt16BE();
}

/** A package's code, with what it remembers between calls tied to the present run. Every line stays where it was. */
export function withoutMemory(file: string, code: string): string {
  const name = packageOf(file);
  return (Object.hasOwn(MEMORIES, name) ? MEMORIES[name] : []).reduce(
    (text, [found, replacement]) => text.replace(found, replacement.replace("STREAM", `${streamOf(file)}`)),
    code,
  );
}

/**
 * Has a package's code take the room's clock and randomness wherever it uses or passes on a global that leads to
 * one. A comparison, such as `value.constructor === Date`, still sees the global itself.
 */
export function lendGlobals(text: MagicString, stream: number): VisitorObject {
  const constructed = new Set<ESTree.Node>();
  function lend(...nodes: (ESTree.Node | null | undefined)[]): void {
    for (const node of nodes) {
      if (node?.type !== "Identifier" || !LENT.includes(node.name)) continue;
      const call = `__tickworkLend(${node.name}, ${stream})`;
      text.update(node.start, node.end, constructed.has(node) ? `(${call})` : ` ${call}`);
    }
  }
  return {
    MemberExpression({ object, property, computed }) {
      if (object.type !== "Identifier") return;
      const name = !computed && property.type === "Identifier" ? property.name : undefined;
      if (name === undefined || leadsToSource(object.name, name)) lend(object);
    },
    NewExpression(node) {
      let first: ESTree.Node = node.callee;
      while (first.type === "MemberExpression") first = first.object;
      constructed.add(first);
      lend(node.callee, ...node.arguments);
    },
    CallExpression: (node) => lend(...node.arguments),
    ClassDeclaration: ({ superClass }) => lend(superClass),
    ClassExpression: ({ superClass }) => lend(superClass),
    VariableDeclarator: ({ init }) => lend(init),
    AssignmentExpression: ({ right }) => lend(right),
    AssignmentPattern: ({ right }) => lend(right),
    LogicalExpression: ({ left, right }) => lend(left, right),
    ConditionalExpression: ({ consequent, alternate }) => lend(consequent, alternate),
    ParenthesizedExpression: ({ expression }) => lend(expression),
    ReturnStatement: ({ argument }) => lend(argument),
    ArrowFunctionExpression: ({ body }) => lend(body),
    ObjectExpression: ({ properties }) =>
      lend(...properties.map((one) => (one.type === "Property" && !one.shorthand ? one.value : null))),
    UnaryExpression({ operator, argument }) {
      // Packages that find no `crypto` give up. Those that find no `performance` use `Date`.
      if (operator === "typeof" && argument.type === "Identifier" && argument.name === "crypto")
        lend(argument);
    },
  };
}

function leadsToSource(object: string, member: string): boolean {
  if (object === "Math") return member === "random";
  return GLOBAL_OBJECTS.includes(object) ? LENT.includes(member) : true;
}
