import type { Shape } from "./shape.ts";
import { NUMBER } from "./tree.ts";

/**
 * Generates code that names a shape's keys, which reads an object twice as fast as `for...in` and
 * builds one six times as fast as a loop. Only for servers: a page's policy may forbid generating code.
 * It is a short cut alone: for anything unusual it returns -1, and the ordinary walk decides.
 */
export function compileShape(shape: Shape): void {
  // In an object literal this key would set the prototype.
  if (shape.keys.includes("__proto__")) return;
  // JSON strings are valid literals, so keys that players chose stay data.
  const names = shape.keys.map((key) => JSON.stringify(key));
  const readFields = names.map(
    (name, index) => `
      field = source[${name}];
      item = items[${index}];
      if (item === ${NUMBER}) {
        if (typeof field !== "number" || (!field && !Object.is(field, 0))) return -1;
        numbers[cell++] = field;
      } else if (field !== item && (cell = child(field, item, numbers, cell)) < 0) return -1;`,
  );
  const body = `"use strict";
    shape.createQuickly = (values) => ({ ${names.map((name, index) => `${name}: values[${index}]`)} });
    const keys = shape.keys;
    shape.reread = (source, items, numbers, cell, child) => {
      let length = 0, field, item;
      for (const key in source) if (length === ${names.length} || key !== keys[length++]) return -1;
      if (length !== ${names.length}) return -1;
      ${readFields.join("")}
      return cell;
    };`;
  new Function("shape", body)(shape);
}
