import type { Classes } from "../../core/codec/kinds.ts";
import { badGame } from "../../core/simulation/settings.ts";

/** Checks a room's `classes`; throws `"bad-game"` for one whose instances could not be copied. */
export function readClasses(classes: unknown = {}): Classes {
  if (typeof classes !== "object" || classes === null || Array.isArray(classes))
    throw badGame("`classes` must be an object of classes, as in `classes: { Player, Vector3 }`.");
  for (const [name, value] of Object.entries(classes)) {
    const problem = /^[\p{ID_Continue}$.-]+$/u.test(name)
      ? problemWith(value)
      : "has an odd name. Use letters, digits, `_` and `.`.";
    if (problem !== undefined) throw badGame(`\`classes.${name}\` ${problem}`);
  }
  return classes as Classes;
}

function problemWith(value: unknown): string | undefined {
  if (typeof value !== "function" || typeof value.prototype !== "object")
    return "is not a class. List the class itself, as in `classes: { Player }`.";
  for (let link = value.prototype; link && Object.getPrototypeOf(link); link = Object.getPrototypeOf(link)) {
    if (!Object.hasOwn(link, "constructor")) continue;
    const source = Function.prototype.toString.call(link.constructor);
    const { name } = link.constructor;
    if (/^function \w*\(\) \{\s*\[native code\]/.test(source))
      return `is or extends the built-in ${name}, whose contents are no fields. Keep a ${name} in a field; it needs no listing.`;
    const [, member] = /\bthis\.(#[\w$]+)/.exec(source) ?? [];
    if (member !== undefined)
      return `has the private member ${member}, which a copy would lack. Drop the #; TypeScript's \`private\` works.`;
  }
  return undefined;
}
