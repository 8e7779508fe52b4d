import { type ESTree, Visitor } from "rolldown/utils";
import type { Payload } from "./scan/values.ts";

/** Something for a player to send, and on which lane. */
export interface Message {
  readonly lane: "event" | "input";
  readonly data: unknown;
}

/** Draws a message; `undefined` if there is none to send. */
export type MessageSource = (random: () => number) => Message | undefined;

const LONGEST_WORD = 40;
const TAG_KEYS = ["type", "type", "kind", "action"];

export function pick<Item>(items: readonly Item[], random: () => number): Item {
  return items[Math.floor(random() * items.length)];
}

/**
 * Messages for a room. Most have the shape that its code was seen to expect. The rest are made of its own
 * words, for the games that read their messages through a package, such as a schema validator.
 */
export function roomMessages(expected: Payload, statements: ESTree.Statement[]): MessageSource {
  const { words, keys } = vocabularyOf(statements);
  const hasShape = expected.fields.size > 0 || expected.constants.size > 0 || expected.item !== undefined;

  return (random) => {
    const number = (): number => {
      const kind = random();
      if (kind < 0.6) return Math.floor(random() * random() * 12);
      return kind < 0.85 ? random() * 2 - 1 : Math.floor(random() * 500);
    };
    const scalar = (type = pick(["number", "number", "number", "string", "boolean"], random)): unknown => {
      if (type === "string") return pick(words, random);
      return type === "boolean" ? random() < 0.5 : number();
    };
    const shaped = ({ fields, item, constants, types }: Payload): unknown => {
      const known = [...constants].filter((constant) => constant != null);
      const isCompound = fields.size > 0 || item !== undefined;
      if (known.length > 0 && random() < (isCompound ? 0.3 : 0.9)) return pick(known, random);
      if (fields.size > 0) return Object.fromEntries([...fields].map(([key, field]) => [key, shaped(field)]));
      if (item) return Array.from({ length: 2 + Math.floor(random() * 3) }, () => shaped(item));
      return scalar(types.size > 0 ? pick([...types], random) : random() < 0.7 ? "number" : undefined);
    };
    const guessed = (): unknown => {
      if (random() < 0.15) return scalar();
      const fields = Array.from({ length: 8 }, () => [pick(keys, random), scalar()]);
      return Object.fromEntries([...fields, [pick(TAG_KEYS, random), pick(words, random)]]);
    };
    const lane = random() < 0.6 ? "event" : "input";
    return { lane, data: hasShape && random() < 0.85 ? shaped(expected) : guessed() };
  };
}

/** The string literals and the member names in some code. */
function vocabularyOf(statements: ESTree.Statement[]): { words: string[]; keys: string[] } {
  const words = new Set(["ready"]);
  const keys = new Set(["x", "y"]);
  new Visitor({
    Literal({ value }) {
      if (typeof value === "string" && value.length <= LONGEST_WORD) words.add(value);
    },
    MemberExpression({ property, computed }) {
      if (!computed && property.type === "Identifier") keys.add(property.name);
    },
    Property({ key, computed }) {
      if (!computed && key.type === "Identifier") keys.add(key.name);
    },
  }).visit({ type: "Program", body: statements, sourceType: "script", hashbang: null, start: 0, end: 0 });
  return { words: [...words], keys: [...keys] };
}
