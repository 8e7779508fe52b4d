import {
  type Document,
  isAlias,
  isMap,
  isNode,
  isScalar,
  isSeq,
  LineCounter,
  type Node,
  parseDocument,
  visit,
  type YAMLError,
} from "yaml";
import { messageOf } from "../../core/errors.ts";
import { suggestName } from "../../core/simulation/nearest-name.ts";

/** A mistake in a file. Lines and columns count from 1. */
export interface Problem {
  readonly line: number;
  readonly column: number;
  readonly message: string;
}

/** A YAML file's data, and where in the file each part of it was written. */
export class YamlSource {
  /** What is wrong with the file as YAML. */
  readonly problems: Problem[] = [];
  /** `undefined` if the file is too broken to have any. */
  readonly data: unknown;
  readonly #text: string;
  readonly #lines = new LineCounter();
  readonly #document: Document;

  constructor(text: string) {
    // YAML allows a lone carriage return to end a line, and the parser does not.
    this.#text = text.replace(/\r\n?/g, "\n");
    // With `stringKeys`, a field named `y` or `on` stays a name under YAML 1.1.
    const options = { lineCounter: this.#lines, prettyErrors: false, stringKeys: true, merge: true };
    this.#document = parseDocument(this.#text, options);
    const { errors } = this.#document;
    for (const error of errors) {
      const problem = this.#at(error.pos[0], this.#explain(error));
      // After a slip in syntax the parser trips over the rest of the line.
      if (error.code === "DUPLICATE_KEY" || problem.line !== this.problems.at(-1)?.line)
        this.problems.push(problem);
    }
    const isReadable = errors.every(({ code }) => code === "DUPLICATE_KEY") && this.#checkAliases();
    try {
      this.data = isReadable ? this.#document.toJS({ maxAliasCount: 10_000 }) : undefined;
    } catch (error) {
      this.problems.push(this.#at(0, `${messageOf(error)}.`));
    }
  }

  /** Places a message at a key or value of the data, or as near to it as the file goes. */
  locate(path: readonly PropertyKey[], part: "key" | "value", message: string): Problem {
    let node: unknown = this.#document.contents;
    let offset = isNode(node) ? (node.range?.[0] ?? 0) : 0;
    for (const [depth, step] of path.entries()) {
      const child = this.#child(node, step);
      if (child === undefined) break;
      const [start, end] = (isNode(child.value) && child.value.range) || [0, 0];
      const isValue = depth === path.length - 1 && part === "value" && start < end;
      offset = isValue ? start : (child.key.range?.[0] ?? offset);
      node = child.value;
    }
    return this.#at(offset, message);
  }

  #child(parent: unknown, step: PropertyKey): { key: Node; value: unknown } | undefined {
    const node = isAlias(parent) ? parent.resolve(this.#document) : parent;
    if (isSeq(node)) return { key: node.items[step as number] as Node, value: node.items[step as number] };
    if (!isMap(node)) return undefined;
    const pair = node.items.findLast(({ key }) => isScalar(key) && key.value === step);
    return pair && { key: pair.key as Node, value: pair.value };
  }

  #checkAliases(): boolean {
    const anchors: string[] = [];
    const problemsBefore = this.problems.length;
    visit(this.#document, {
      Node: (_, node) => {
        if (node.anchor !== undefined) anchors.push(node.anchor);
        if (!isAlias(node) || anchors.includes(node.source)) return;
        const message = `No anchor \`${node.source}\` comes before this alias. ${suggestName(node.source, anchors)}`;
        this.problems.push(this.#at(node.range?.[0] ?? 0, message));
      },
    });
    return this.problems.length === problemsBefore;
  }

  #explain({ code, message, pos: [start] }: YAMLError): string {
    if (code === "DUPLICATE_KEY") {
      return `\`${/^["']?([^"':,}\r\n]*)/.exec(this.#text.slice(start))?.[1].trim()}\` is declared twice. Remove or rename one.`;
    }
    if (code === "MULTIPLE_DOCS") return "A second YAML document starts here. A schema is one document.";
    const lineStart = this.#lines.lineStarts[this.#lines.linePos(start).line - 1];
    const [line] = this.#text.slice(lineStart).split("\n", 1);
    if (/^ *\t/.test(line)) return "Tabs are not allowed as indentation. Use spaces.";
    if (line.includes("\u00a0"))
      return "This line has a no-break space (U+00A0). Replace it with a plain one.";
    const isBareArray = /^\d\[\d/.test(this.#text.slice(start - 1, start + 2));
    return isBareArray
      ? 'Between { and }, YAML needs an array type in quotes, as in "uint8[16]".'
      : `${message}.`;
  }

  #at(offset: number, message: string): Problem {
    const { line, col } = this.#lines.linePos(offset);
    return { line: Math.max(line, 1), column: Math.max(col, 1), message };
  }
}
