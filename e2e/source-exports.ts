import { dirname, join } from "node:path";
import { parseAst } from "rolldown/parseAst";
import manifest from "../package.json" with { type: "json" };
import { read } from "./doc-pages.ts";

/** The source file of each entry point, by the name that programs import. */
export const ENTRIES: Record<string, string> = Object.fromEntries(
  Object.entries(manifest.exports)
    .filter(([, file]) => file.endsWith(".js"))
    .map(([subpath, file]) => [
      `tickwork${subpath.slice(1)}`,
      file.replace("./dist", "src").replace(/js$/, "ts"),
    ]),
);

const statementsOf = (path: string): any[] => parseAst(read(path), { lang: "ts" }).body;

const sourceOf = (path: string, { source }: any) =>
  ENTRIES[source.value] ?? join(dirname(path), source.value);

/** The names that a source module exports, types included. */
export function exportsOf(path: string): string[] {
  return statementsOf(path).flatMap((node) => {
    if (node.type === "ExportAllDeclaration") return exportsOf(sourceOf(path, node));
    if (node.type !== "ExportNamedDeclaration") return [];
    const declared = node.declaration ? (node.declaration.declarations ?? [node.declaration]) : [];
    return [
      ...declared.map(({ id }: any) => id.name),
      ...node.specifiers.map(({ exported }: any) => exported.name),
    ];
  });
}

interface Declaration {
  path: string;
  node: any;
  /** The doc comment above it, or "". */
  comment: string;
}

function declaration(path: string, node: any, start: number): Declaration {
  const before = read(path)
    .slice(0, start)
    .replace(/(?:\n *\/\/.*)*\s*$/, "");
  return { path, node, comment: before.endsWith("*/") ? before.slice(before.lastIndexOf("/**")) : "" };
}

/** Where a name that a module has is declared: once for each overload. Other packages are not followed. */
function declarationsOf(path: string, name: string): Declaration[] {
  return statementsOf(path).flatMap((statement) => {
    if (statement.source) {
      if (!statement.source.value.startsWith(".")) return [];
      const source = sourceOf(path, statement);
      if (!statement.specifiers) return exportsOf(source).includes(name) ? declarationsOf(source, name) : [];
      const found = statement.specifiers.find(
        ({ exported, local }: any) => (exported ?? local).name === name,
      );
      return found ? declarationsOf(source, (found.imported ?? found.local).name) : [];
    }
    const outer = statement.declaration ?? statement;
    return (outer.declarations ?? [outer])
      .filter(({ id }: any) => id?.name === name)
      .map((node: any) => declaration(path, node, statement.start));
  });
}

const isFunction = (node: any) =>
  /Function|^TSMethodSignature$/.test(node.init?.type ?? node.value?.type ?? node.type);

const isPublicMethod = (member: any) =>
  isFunction(member) &&
  member.key?.type === "Identifier" &&
  !["get", "set", "constructor"].includes(member.kind) &&
  !["private", "protected"].includes(member.accessibility);

/** A function itself, or the public methods of a class or an interface with those that it inherits. */
function callablesOf({ path, node, comment }: Declaration): { name: string; comment: string }[] {
  if (isFunction(node)) return [{ name: `${path}: ${node.id.name}`, comment }];
  const bases = [node.superClass, ...(node.extends ?? []).map(({ expression }: any) => expression)];
  return [
    ...(node.body?.body ?? []).filter(isPublicMethod).map((member: any) => ({
      name: `${path}: ${node.id.name}.${member.key.name}`,
      comment: declaration(path, member, member.start).comment,
    })),
    ...bases.flatMap((base) => (base?.name ? declarationsOf(path, base.name).flatMap(callablesOf) : [])),
  ];
}

/** Each public function and method of an entry point, with the comments of all of its overloads. */
export function callablesIn(entry: string): Map<string, string> {
  const callables = new Map<string, string>();
  const declarations = exportsOf(entry).flatMap((name) => declarationsOf(entry, name));
  for (const { name, comment } of declarations.flatMap(callablesOf)) {
    if (!comment.includes("@internal")) callables.set(name, (callables.get(name) ?? "") + comment);
  }
  return callables;
}
