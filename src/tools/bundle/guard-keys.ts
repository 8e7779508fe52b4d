import MagicString from "magic-string";
import { type ESTree, parseSync } from "rolldown/utils";
import { findFilterLoops, type LoopRewrite } from "./filter-loops.ts";
import { childUse, isFixedKey, isLogicalAssignment, type Use } from "./value-use.ts";

const OPEN = "/*@(*/";
const CLOSE = "/*)@*/";
const INSERTED = /\/\*@\(\*\/.*?\/\*\)@\*\//g;
/** The built-in functions that follow a key as `[]` does. */
const KEYED_BUILT_INS = ["Object.assign", "Reflect.get", "Reflect.set"];

type Member = ESTree.MemberExpression;
type Pattern = Extract<ESTree.Node, { type: "ObjectPattern" }>;

/** What guarded code needs declared around it. Parameters cannot see their function's variables, so patterns share one. */
export const GUARD_VARIABLES = "let __tickworkKey;";

/**
 * Keeps a key that is worked out at run time, and so may be a player's, from leading a write to a prototype or a
 * method. Checking each write would make loops several times slower, so the check is where such an object could be
 * obtained: `object[key]` gives a read-only view of it. A number pays one `typeof`, which the optimiser removes.
 * Text is only added, within its line. The same pass adds the text that speeds up loops over filters.
 */
export function guardKeys(code: string): MagicString {
  const text = new MagicString(code);
  const { program } = parseSync("bundle.js", code, { preserveParens: true });
  new KeyGuarder(text, findFilterLoops(program, code)).visit(program, "kept");
  return text;
}

/** A bundle's code as its author wrote it, with spaces in place of the guards. */
export function withoutKeyGuards(code: string): string {
  return code.replace(INSERTED, ({ length }) => " ".repeat(length));
}

class KeyGuarder {
  readonly #text: MagicString;
  readonly #loops: ReadonlyMap<ESTree.Node, LoopRewrite>;
  /** The variables that the guards of the present function need. There are none in code that only runs at load. */
  #locals: string[] | undefined;
  /** The variable that holds what stands before a `?.`. */
  readonly #tested = new Map<ESTree.Node, string>();
  /** The names of the object and the key of a member that is assigned. */
  readonly #targets = new Map<ESTree.Node, [object: string, key: string]>();
  #count = 0;

  constructor(text: MagicString, loops: ReadonlyMap<ESTree.Node, LoopRewrite>) {
    this.#text = text;
    this.#loops = loops;
  }

  /** Children come first, so that an outer guard wraps an inner one that starts or ends at the same place. */
  visit(node: ESTree.Node, use: Use): void {
    const outer = this.#locals;
    for (const field in node) {
      const value: unknown = Reflect.get(node, field);
      if (typeof value !== "object" || value === null) continue;
      if (field === "params") this.#locals = undefined;
      for (const child of (Array.isArray(value) ? value : [value]) as (ESTree.Node | null)[]) {
        if (!child?.type) continue;
        if (this.#runsApart(node, field)) this.#visitApart(child, node);
        else this.visit(child, childUse(node, field, use));
      }
      this.#locals = outer;
    }
    if (node.type === "MemberExpression") this.#guardMember(node, use);
    else if (node.type === "ObjectPattern") this.#guardPattern(node, use);
    else if (node.type === "ForOfStatement") this.#rewriteLoop(node);
    else if (node.type === "VariableDeclarator") this.#guardBorrowing(node);
    else if (node.type === "AssignmentExpression" && use !== "inspected" && isLogicalAssignment(node)) {
      // `(bags[key] ??= {})` is a read too.
      const target = this.#targets.get(node.left);
      if (target) this.#checkResult(node, ...target);
    }
  }

  /** Whether this is a function's body, a class's field, or a parameter's default. */
  #runsApart({ type }: ESTree.Node, field: string): boolean {
    if (field === "body") return type.includes("Function");
    if (field === "value") return type === "PropertyDefinition";
    return field === "right" && type === "AssignmentPattern" && !this.#locals;
  }

  /** Gives code variables of its own, so that recursion cannot mix them up. */
  #visitApart(node: ESTree.Node, parent: ESTree.Node): void {
    const outer = this.#locals;
    const locals: string[] = [];
    this.#locals = locals;
    this.visit(node, "kept");
    this.#locals = outer;
    if (locals.length === 0) return;
    const declaration = `var ${locals.join()};`;
    if (node.type === "BlockStatement") this.#text.appendLeft(node.start + 1, OPEN + declaration + CLOSE);
    else if (parent.type === "ArrowFunctionExpression") this.#wrap(node, `{${declaration}return `, "}");
    else this.#wrap(node, `(()=>{${declaration}return `, "})()");
  }

  #rewriteLoop(node: ESTree.ForOfStatement): void {
    const rewrite = this.#loops.get(node);
    if (rewrite === undefined) return;
    this.#wrap(node.right, ...rewrite.iterable);
    this.#wrap(node.body, ...rewrite.body);
  }

  #guardMember(node: Member, use: Use): void {
    const { object } = node;
    if (!node.computed) {
      const isKeyed =
        object.type === "Identifier" && KEYED_BUILT_INS.includes(`${object.name}.${node.property.name}`);
      if (isKeyed && (use === "called" || use === "kept")) this.#wrap(object, "__tickworkBuiltIn(", ")");
    } else if (this.#locals && object.type !== "Super" && !isFixedKey(node.property)) {
      if (use === "kept") this.#guardRead(node);
      else if (use === "assigned") this.#guardWrite(node);
    }
  }

  /** `const { assign } = Object` */
  #guardBorrowing({ id, init }: ESTree.VariableDeclarator): void {
    if (id.type !== "ObjectPattern" || init?.type !== "Identifier") return;
    const isKeyed = id.properties.some(
      (one) =>
        one.type === "Property" &&
        one.key.type === "Identifier" &&
        KEYED_BUILT_INS.includes(`${init.name}.${one.key.name}`),
    );
    if (isKeyed) this.#wrap(init, "__tickworkBuiltIn(", ")");
  }

  #guardRead(node: Member): void {
    const link = lastOptionalLink(node.object);
    if (!node.optional && !link) {
      this.#checkResult(node, this.#name(node.object), this.#name(node.property));
      return;
    }
    // A guard would end the optional chain, so its result goes into an array, from which the chain is taken up again.
    const object = this.#local();
    const value = this.#local();
    const tested = !node.optional && link?.type === "MemberExpression" ? this.#holdTested(link) : object;
    const key = this.#name(node.property);
    this.#wrap(node.object, `(${object}=`, `,${tested}==null?void 0:[(${value}=${object}`);
    this.#wrap(node, "", `,${checked(value, object, key)})])?.[0]`);
    if (node.optional) this.#tested.set(node, object);
  }

  #guardWrite(node: Member): void {
    const object = this.#name(node.object);
    const key = this.#local();
    this.#wrap(node.property, `typeof(${key}=(`, `))=="number"?${key}:__tickworkWriteKey(${object},${key})`);
    this.#targets.set(node, [object, key]);
  }

  /** `{ [key]: target }` binds a variable of ours, and then the target as the default of a member that nothing has. */
  #guardPattern(node: Pattern, use: Use): void {
    const declares = use !== "assigned";
    if (!declares && !this.#locals) return;
    for (const property of node.properties) {
      if (property.type !== "Property" || !property.computed || isFixedKey(property.key)) continue;
      const value = declares ? `__tickwork${this.#count++}` : this.#local();
      const guarded = `__tickworkBound(${value},__tickworkKey)`;
      const target = property.value;
      const hasDefault = target.type === "AssignmentPattern";
      this.#wrap(property.key, "__tickworkKey=(", ")");
      if (hasDefault) this.#wrap(target.right, `${value}!==void 0?${guarded}:`, "");
      this.#wrap(target, `${value},[__tickworkAbsent]:`, hasDefault ? "" : `=${guarded}`);
    }
  }

  #checkResult(node: ESTree.Span, object: string, key: string): void {
    const value = this.#local();
    this.#wrap(node, `(${value}=`, `,${checked(value, object, key)})`);
  }

  /** A name by which a guard can have an expression's value without working it out again. */
  #name(node: ESTree.Node): string {
    return node.type === "Identifier" ? node.name : this.#hold(node);
  }

  #holdTested(link: Member): string {
    const name = this.#tested.get(link) ?? this.#hold(link.object);
    this.#tested.set(link, name);
    return name;
  }

  #hold(node: ESTree.Span): string {
    const name = this.#local();
    this.#wrap(node, `(${name}=(`, "))");
    return name;
  }

  #local(): string {
    const name = `__tickwork${this.#count++}`;
    this.#locals?.push(name);
    return name;
  }

  #wrap(node: ESTree.Span, before: string, after: string): void {
    if (before) this.#text.prependRight(node.start, OPEN + before + CLOSE);
    if (after) this.#text.appendLeft(node.end, OPEN + after + CLOSE);
  }
}

function checked(value: string, object: string, key: string): string {
  return `typeof ${key}=="number"?${value}:__tickworkRead(${value},${object},${key})`;
}

/** The nearest `?.` in the chain that ends with this expression. */
function lastOptionalLink(node: ESTree.Node): Member | ESTree.CallExpression | undefined {
  if (node.type !== "MemberExpression" && node.type !== "CallExpression") return undefined;
  return node.optional ? node : lastOptionalLink(node.type === "CallExpression" ? node.callee : node.object);
}
