// What in a bundle is too new for the oldest browsers that the manual names, by MDN's data.
import { createRequire } from "node:module";
import { parseSync, transformSync, Visitor } from "rolldown/utils";
import { read } from "./doc-pages.ts";

const data = createRequire(import.meta.url)("@mdn/browser-compat-data");

const [, chrome, firefox, safari] =
  /Chrome and Edge (\d+), Firefox (\d+), and Safari and iOS ([\d.]*\d)/.exec(read("docs/pages.md"))!;
const OLDEST = { chrome, edge: chrome, firefox, safari, safari_ios: safari };
const TARGETS = Object.entries(OLDEST).map(([name, version]) => name.replace("safari_", "") + version);

function isOldEnough({ __compat: { support } }: any) {
  const isUpTo = (version: unknown, oldest: string) =>
    /^≤?\d/.test(String(version)) &&
    String(version).replace("≤", "").localeCompare(oldest, "en", { numeric: true }) <= 0;
  return Object.entries(OLDEST).every(([browser, oldest]) =>
    [support[browser]]
      .flat()
      .some(
        (entry) =>
          isUpTo(entry.version_added, oldest) &&
          !isUpTo(entry.version_removed, oldest) &&
          !(entry.flags || entry.prefix || entry.alternative_name),
      ),
  );
}

/** Globals such as `WebTransport`, and their members such as `URL.canParse`. */
const newPaths = new Set<string>();
const [newMembers, oldMembers] = [new Set<string>(), new Set<string>()];
for (const [name, feature] of Object.entries<any>({
  ...data.api,
  ...data.javascript.builtins,
  WebAssembly: { ...data.webassembly.api },
})) {
  if (feature.__compat && !isOldEnough(feature)) newPaths.add(name);
  for (const [key, member] of Object.entries<any>(feature)) {
    if (!member.__compat) continue;
    const plain = key.replace(/_static$/, "");
    (isOldEnough(member) ? oldMembers : newMembers).add(plain);
    if (!isOldEnough(member)) newPaths.add(name === "Window" ? plain : `${name.toLowerCase()}.${plain}`);
  }
}

/**
 * It knows no types. So a method counts if only new APIs have its name and the bundle defines none so named, or if it
 * is called on what `keys`, `values`, `entries` or `matchAll` returned, which is an iterator's helper.
 */
export function tooNewIn(code: string): string[] {
  const found = new Set<string>();
  const [used, called, defined] = [new Set<string>(), new Set<string>(), new Set<string>()];
  const define = ({ key }: any) => void defined.add(key.name);
  const named = ({ id }: any) => void defined.add(id?.name);
  new Visitor({
    Property: define,
    MethodDefinition: define,
    PropertyDefinition: define,
    ArrayPattern: ({ elements }: any) => elements.forEach((id: unknown) => void named({ id })),
    VariableDeclarator: named,
    FunctionDeclaration: named,
    ClassDeclaration: named,
    AssignmentExpression: ({ left }: any) => void defined.add(left.property?.name),
    NewExpression: ({ callee }: any) => void used.add(callee.name),
    MemberExpression({ object, property, computed }: any) {
      const owner = object.name ?? (object.object?.name === "globalThis" ? object.property.name : undefined);
      if (computed || !owner) return;
      used.add(/^(globalThis|window|self)$/.test(owner) ? property.name : owner);
      const path = `${owner.toLowerCase()}.${property.name}`;
      if (/^([A-Z]|(document|navigator|performance|crypto)$)/.test(owner) && newPaths.has(path))
        found.add(`${owner}.${property.name}`);
    },
    CallExpression({ callee }: any) {
      used.add(callee.name);
      if (callee.property?.type !== "Identifier" || callee.computed) return;
      called.add(callee.property.name);
      const { callee: source, arguments: given } = callee.object;
      const maker = source?.property?.name;
      const isIterator =
        maker === "matchAll" || (/^(keys|values|entries)$/.test(maker) && given.length === 0);
      if (isIterator && newPaths.has(`iterator.${callee.property.name}`))
        found.add(`.${maker}().${callee.property.name}()`);
    },
  }).visit(parseSync("bundle.js", code).program);
  for (const name of used) if (newPaths.has(name) && !defined.has(name)) found.add(name);
  for (const name of called)
    if (newMembers.has(name) && !oldMembers.has(name) && !defined.has(name)) found.add(`.${name}()`);

  const [latest, oldest] = ["esnext", TARGETS].map((target) => transformSync("bundle.js", code, { target }));
  if (oldest.errors.length > 0 || oldest.code !== latest.code) found.add("syntax");
  return [...found].sort();
}
