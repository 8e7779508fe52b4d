import MagicString from "magic-string";
import { type ESTree, parseSync, Visitor } from "rolldown/utils";
import { lendGlobals, MAY_BORROW } from "./lend-globals.ts";

/** Spares most files a parse. `**` is looked for outside the marks that open and close a comment. */
const MAY_NEED_REWRITE =
  /(?<![/*])\*\*(?![*/])|\*\*\/\*|\*\/\*\*|\b(?:sort|toSorted|localeCompare|toLocale\w+)\s*(?:\?\.)?\(/;

/** Where each method takes its locale, which is otherwise the machine's. */
const LOCALE_ARGUMENT = new Map([
  ["localeCompare", 1],
  ["toLocaleString", 0],
  ["toLocaleLowerCase", 0],
  ["toLocaleUpperCase", 0],
]);
const COMMENT_OR_RAISE = /\/\*.*?\*\/|\/\/[^\n]*|\*\*=/gs;
const FIXED_LOCALE = '"en-US"';

/**
 * Routes what differs between engines, and cannot be shadowed, to the realm's intrinsics: `**`, sorts with
 * a comparator, and the default locale. Every line stays where it was. Returns nothing if nothing changes.
 * A package's file comes with its `stream`, and is also lent the room's clock and randomness.
 */
export function rewrite(file: string, code: string, stream?: number): MagicString | undefined {
  const borrows = stream !== undefined && MAY_BORROW.test(code);
  if (!borrows && !MAY_NEED_REWRITE.test(code)) return undefined;
  const parsed = parseSync(file, code, { preserveParens: true });
  // The bundler reports syntax errors.
  if (parsed.errors.length > 0) return undefined;
  const text = new MagicString(code);
  let inEnum = false;
  // On exit, so that an outer rewrite wraps an inner one that starts or ends at the same place.
  new Visitor({
    ...(borrows && lendGlobals(text, stream)),
    TSEnumDeclaration() {
      inEnum = true;
    },
    "TSEnumDeclaration:exit"() {
      inEnum = false;
    },
    "BinaryExpression:exit"(node) {
      // An enum's constants must stay constant, and reach the bundle as plain numbers.
      if (node.operator !== "**" || (inEnum && node.left.type === "Literal" && node.right.type === "Literal"))
        return;
      wrap(text, node, "__tickworkPower(", ")");
      replaceBetween(text, node.left.end, node.right.start, ",");
    },
    "AssignmentExpression:exit"(node) {
      if (node.operator === "**=") rewriteRaise(text, node);
    },
    "CallExpression:exit"(node) {
      const { callee } = node;
      if (callee.type !== "MemberExpression" || callee.computed) return;
      if (callee.property.type !== "Identifier") return;
      const { name } = callee.property;
      if ((name === "sort" || name === "toSorted") && node.arguments.length > 0) rewriteSort(text, callee);
      const localeAt = LOCALE_ARGUMENT.get(name);
      if (localeAt !== undefined) fixLocale(text, node, localeAt);
    },
  }).visit(parsed.program);
  return text.hasChanged() ? text : undefined;
}

function wrap(text: MagicString, node: ESTree.Span, before: string, after: string): void {
  // Minified code may have a keyword right before: `return(a)**b`.
  const gap = /\w/.test(text.original.charAt(node.start - 1)) ? " " : "";
  text.prependRight(node.start, gap + before).appendLeft(node.end, after);
}

function replaceBetween(text: MagicString, start: number, end: number, replacement: string): void {
  const lineBreaks = text.original.slice(start, end).replace(/[^\n]/g, "");
  if (start === end) text.appendLeft(start, replacement);
  else text.update(start, end, replacement + lineBreaks);
}

function rewriteRaise(text: MagicString, node: ESTree.AssignmentExpression): void {
  const target = unwrap(node.left);
  const isRepeatable =
    target.type !== "MemberExpression" || target.object.type === "Super" || isInert(target);
  if (isRepeatable) {
    const again = text.original.slice(target.start, target.end);
    // Besides the operator there may be comments here, and the parentheses that close the target.
    const gap = text.original.slice(node.left.end, node.right.start);
    const assignment = gap.replace(COMMENT_OR_RAISE, (found) =>
      found === "**=" ? `= __tickworkPower(${again},` : found,
    );
    text.update(node.left.end, node.right.start, assignment);
    text.appendLeft(node.end, ")");
    return;
  }
  const { object, property, computed } = target;
  const member = computed ? "o[k]" : `o.${text.original.slice(property.start, property.end)}`;
  const accessors = `, (o, k) => ${member}, (o, k, v) => ${member} = v)(`;
  if (node.start < object.start) replaceBetween(text, node.start, object.start, " ");
  wrap(text, { start: object.start, end: node.end }, "__tickworkRaise(", ")");
  if (computed) {
    replaceBetween(text, object.end, property.start, ", (");
    replaceBetween(text, property.end, node.right.start, `)${accessors}`);
  } else {
    replaceBetween(text, object.end, node.right.start, `, 0${accessors}`);
  }
}

function rewriteSort(text: MagicString, callee: ESTree.MemberExpression): void {
  if (callee.object.type === "Super") return;
  // The wrapper ends an optional chain, as in `a?.b.sort(f)`, so the chain is taken up again after it.
  const resumesChain = !callee.optional && isOptionalChain(callee.object);
  wrap(text, callee.object, "__tickworkSortable(", ")");
  if (resumesChain) replaceBetween(text, callee.object.end, callee.property.start, "?.");
}

function fixLocale(text: MagicString, call: ESTree.CallExpression, localeAt: number): void {
  const args = call.arguments;
  if (args.some((argument) => argument.type === "SpreadElement")) return;
  if (args.length > localeAt) wrap(text, args[localeAt], "(", `) ?? ${FIXED_LOCALE}`);
  else if (localeAt === 0) text.appendLeft(call.end - 1, FIXED_LOCALE);
  else if (args.length === localeAt) text.appendLeft(args[localeAt - 1].end, `, ${FIXED_LOCALE}`);
}

/** Looks through parentheses and TypeScript's assertions. */
function unwrap(node: ESTree.Node): ESTree.Node {
  switch (node.type) {
    case "ParenthesizedExpression":
    case "TSNonNullExpression":
    case "TSAsExpression":
    case "TSSatisfiesExpression":
    case "TSTypeAssertion":
      return unwrap(node.expression);
    default:
      return node;
  }
}

/** Whether an expression can be evaluated twice with no one the wiser. */
function isInert(wrapped: ESTree.Node): boolean {
  const node = unwrap(wrapped);
  if (node.type === "MemberExpression") return isInert(node.object) && isInert(node.property);
  return ["Identifier", "PrivateIdentifier", "ThisExpression", "Literal"].includes(node.type);
}

function isOptionalChain(node: ESTree.Node): boolean {
  if (node.type === "TSNonNullExpression") return isOptionalChain(node.expression);
  if (node.type === "MemberExpression") return node.optional || isOptionalChain(node.object);
  return node.type === "CallExpression" && (node.optional || isOptionalChain(node.callee));
}
