import { MAX_FAST_PATH_BYTES } from "./fast-path.ts";
import type { Shape, ShapeCode } from "./shape.ts";
import { narrowed } from "./tree.ts";

/**
 * Generates code that names a shape's keys, which reads and builds objects several times as fast as
 * code that takes keys as data. Only for servers: a page's policy may forbid generating code.
 * It decides nothing: at anything unusual it gives up, and the ordinary walk takes over.
 */
export function compileShape(shape: Shape): ShapeCode | undefined {
  // In an object literal this key would set the prototype.
  if (shape.keys.includes("__proto__")) return undefined;
  const isInstance = shape.prototype !== undefined;
  // JSON strings are valid literals, so keys that players chose stay data.
  const names = shape.keys.map((key) => JSON.stringify(key));
  const values = names.map(
    (_, index) => `typeof (item = items[${index}]) === "number" ? narrowed(numbers[cell++])
        : typeof item !== "object" || item === null ? item
        : child(item, numbers, (cell += item.count) - item.count, ${index})`,
  );
  const literal = `{ ${names.map((name, index) => `${name}: ${values[index]}`)} }`;
  const assignments = names.map((name, index) => `this[${name}] = ${values[index]};`).join("");
  const created = !isInstance
    ? literal
    : shape.needsTemplate
      ? `Object.setPrototypeOf(${literal}, prototype)`
      : "new Instance(items, numbers, cell, child)";
  // A `for…in` is faster, unless it also finds what a class has put on its prototype.
  const keysOfSource = isInstance && hasEnumerable(shape.prototype) ? "of Object.keys(source)" : "in source";
  const readFields = (giveUp: string): string => `
    let length = 0, field, item;
    for (const key ${keysOfSource}) {
      if (key !== keys[length]) ${giveUp};
      length++;
    }
    if (length !== ${names.length}) ${giveUp};
    ${names.map((name, index) => readField(name, index, giveUp)).join("")}
    // Last, since by now the engine knows the answer.
    if (Object.getPrototypeOf(source) !== ${isInstance ? "prototype" : "Object.prototype"}) ${giveUp};`;
  const body = `"use strict";
    const keys = [${names}], prototype = shape.prototype;
    ${isInstance ? `function Instance(items, numbers, cell, child) { let item; ${assignments} } Instance.prototype = prototype;` : ""}
    return {
      create(items, numbers, cell, child) {
        let item;
        return ${created};
      },
      tryRead(source, node, numbers, cell, child) {
        const items = node.items;
        ${readFields("return -1")}
        return cell;
      },
      tryReadRows(list, index, nodes, held, at, progress, child) {
        const end = Math.min(list.length - index, nodes.length - at);
        let { numbers, count, bytes } = progress, row = 0;
        rows: for (; row < end; row++) {
          const node = nodes[at + row], source = list[index + row];
          if (typeof node !== "object" || node === null || node.shape !== shape) break;
          if (held !== undefined ? held[at + row] !== source : typeof source !== "object" || source === null) break;
          if (node.bytes > ${MAX_FAST_PATH_BYTES} || count + node.count > numbers.length) break;
          const items = node.items;
          let cell = count;
          ${readFields("break rows")}
          count = cell;
          bytes += node.bytes;
        }
        progress.count = count;
        progress.bytes = bytes;
        return row;
      },
    };`;
  return new Function("shape", "narrowed", body)(shape, narrowed);
}

function hasEnumerable(prototype: object | undefined): boolean {
  for (const _ in prototype) return true;
  return false;
}

function readField(name: string, index: number, giveUp: string): string {
  return `
    field = source[${name}];
    item = items[${index}];
    if (typeof item === "number") {
      if (typeof field !== "number") ${giveUp};
      const number = field - 0; // Unboxes it once, for all three uses.
      if (number !== number || Object.is(number, -0)) ${giveUp};
      numbers[cell++] = number;
    } else if (field !== item && (cell = child(field, item, node.held?.[${index}], numbers, cell)) < 0) ${giveUp};`;
}
