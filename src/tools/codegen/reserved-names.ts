import { ARRAY_OF_TYPE } from "../../game/world/schema/schema.ts";

const IDENTIFIER = /^[\p{ID_Start}_$][\p{ID_Continue}$]*$/u;

/** No class can have one of these names, in a TypeScript module. */
const KEYWORDS = new Set(
  `any arguments as await bigint boolean break case catch class const continue debugger default delete do else enum
  eval export extends false finally for function if implements import in infer instanceof interface keyof let never new
  null number object package private protected public readonly return static string super switch symbol this throw
  true try typeof undefined unique unknown var void while with yield`.split(/\s+/),
);

/** What generated modules, the compiler's output and `Core` use for themselves. */
const TAKEN = new Set([
  ...["tickwork", "entities", "then", "exports", "require", "globalThis", "Object", "Record", "WeakMap"],
  ...Object.values(ARRAY_OF_TYPE).map(({ name }) => name),
]);

/** Why a field cannot have this name, if it cannot. */
export function faultOfFieldName(name: string): string | undefined {
  if (!IDENTIFIER.test(name)) {
    const joined = name.replace(/[^\p{ID_Continue}]+(.?)/gu, (_, next: string) => next.toUpperCase());
    const advice = IDENTIFIER.test(joined)
      ? `Did you mean \`${joined}\`?`
      : "Use letters, digits and _, and start with a letter.";
    return `\`${name}\` is not an identifier. ${advice}`;
  }
  if (name.includes("$"))
    return `\`${name}\` collides with generated code, which keeps \`$\` for its own names. Rename it.`;
  if (name in Object.prototype) return `\`${name}\` collides with a member that every object has. Rename it.`;
  return undefined;
}

/** Why a class cannot have this name, if it cannot. `generated` holds the names that codegen adds for this schema. */
export function faultOfClassName(name: string, generated: ReadonlySet<string>): string | undefined {
  if (KEYWORDS.has(name)) return `\`${name}\` is a reserved word, so no class can be named so. Rename it.`;
  if (TAKEN.has(name) || generated.has(name))
    return `\`${name}\` collides with a name in generated code. Rename it.`;
  return faultOfFieldName(name);
}
