// The fast path of a walk: most of a state has the structure that it had a tick ago, and only its
// numbers need copying. Each function gives up at the first sign of anything else.
import { isPlainArray, isPlainObject } from "./plain-rules.ts";
import { isUnchanged, MIN_RESTING_LENGTH, WALKS_BETWEEN_LOOKS } from "./resting-list.ts";
import type { FastPath, Progress, Shape } from "./shape.ts";
import { type Item, isNode, type TreeNode, type TypedArray } from "./tree.ts";

/** The largest node that is tried as a whole. A try that fails is wasted, so it must be short. */
export const MAX_FAST_PATH_BYTES = 2048;
/** Shorter lists of numbers are taken for tuples, which do not shift. */
const MIN_SHIFTING_LENGTH = 8;
/** How many loads `tryReadBusiest` has. */
const MAX_BUSIEST_KEYS = 10;

/** Whether a list's items are taken to keep their places. */
export function isTuple({ isFlat, items }: TreeNode): boolean {
  return isFlat && items.length < MIN_SHIFTING_LENGTH;
}

/** Whether a shape is that of a typed array. */
export function isTyped(shape: Shape | undefined): boolean {
  return shape?.isBuiltIn === true && shape.tag.endsWith("Array");
}

/** Whether a node is a long list of numbers and nothing else. */
export function isNumberList({ isFlat, count, items }: TreeNode): boolean {
  return count >= MIN_SHIFTING_LENGTH && isFlat && count === items.length;
}

/** Reads an object by the node that holds it or, if not `isHeld`, by one that it may resemble. */
export function tryReadObject(source: object, node: TreeNode, isHeld: boolean, progress: Progress): boolean {
  if (!isWorthTrying(node, progress)) return false;
  const { numbers, count } = progress;
  const next = isHeld
    ? tryReadNode(source, node, numbers, count, tryReadHeld)
    : tryReadAlike(source, node, undefined, numbers, count);
  if (next >= 0) progress.count = next;
  return next >= 0;
}

/** A hash of the first number of a long list of them, small enough to be stored unboxed; otherwise 0. */
export function headOf(list: readonly unknown[]): number {
  const first = list.length < MIN_SHIFTING_LENGTH ? undefined : list[0];
  return typeof first === "number" ? (first * 1_000_003) & 0x3fff_ffff : 0;
}

/** Whether a node is small enough to try, and its numbers have room. */
export function isWorthTrying(node: TreeNode, { numbers, count }: Progress): boolean {
  return node.bytes <= MAX_FAST_PATH_BYTES && count + node.count <= numbers.length;
}

/** The `FastPath` of a tree that is being adopted: only what it holds already will do. */
export function tryReadHeld(
  value: unknown,
  item: Item,
  held: unknown,
  numbers: Float64Array,
  cell: number,
): number {
  return value === held && isNode(item) ? tryReadNode(value as object, item, numbers, cell, tryReadHeld) : -1;
}

/** The `FastPath` for any plain object or tuple. Other lists may have shifted, and need nodes of their own. */
export function tryReadAlike(
  value: unknown,
  item: Item,
  _held: unknown,
  numbers: Float64Array,
  cell: number,
): number {
  return isNode(item) && isSameKind(value, item) ? tryReadNode(value, item, numbers, cell, tryReadAlike) : -1;
}

/** Whether a value may be read by a node that does not hold it. Generated code checks prototypes itself. */
export function isSameKind(value: unknown, node: TreeNode): value is object {
  if (typeof value !== "object" || value === null) return false;
  if (Array.isArray(value)) return node.shape === undefined && isTuple(node) && isPlainArray(value);
  const { shape } = node;
  if (shape === undefined) return false;
  if (shape.code !== undefined) return true;
  return shape.tag === "" ? isPlainObject(value) : Object.getPrototypeOf(value) === shape.prototype;
}

/** A `FastPath` for a value that is known to be of the node's kind, array or object. */
export function tryReadNode(
  value: object,
  node: TreeNode,
  numbers: Float64Array,
  cell: number,
  child: FastPath,
): number {
  const { shape } = node;
  if (shape === undefined) return tryReadList(value as unknown[], node, numbers, cell, child);
  if (shape.code !== undefined) return shape.code.tryRead(value, node, numbers, cell, child);
  if (shape.isBuiltIn) return tryReadBuiltIn(value, shape, node, numbers, cell);
  shape.countUse();
  const source = value as Record<string, unknown>;
  if (shape.prototype !== undefined) return tryReadInstance(source, shape, node, numbers, cell, child);
  // Its prototype may have been replaced by one with no key that a loop would find.
  if (child === tryReadHeld && Object.getPrototypeOf(source) !== Object.prototype) return -1;
  return shape.isBusiest && shape.keys.length <= MAX_BUSIEST_KEYS
    ? tryReadBusiest(source, shape, node, numbers, cell, child)
    : tryReadFields(source, shape, node, numbers, cell, child);
}

/** Takes the kinds that rows often hold. A Map or a Set is left to the walk proper. */
function tryReadBuiltIn(
  value: object,
  { tag }: Shape,
  node: TreeNode,
  numbers: Float64Array,
  cell: number,
): number {
  if (node.resting !== undefined) return isUnchanged(value as unknown[], node, true) ? cell : -1;
  // One that is not held is no object, and does not get here.
  if (typeof value === "bigint") return cell;
  if (tag === "Date") {
    numbers[cell] = (value as Date).getTime();
    return Number.isNaN(numbers[cell]) || Object.keys(value).length > 0 ? -1 : cell + 1;
  }
  const { count } = node;
  if (!ArrayBuffer.isView(value) || count === 0 || count >= MIN_RESTING_LENGTH) return -1;
  const list = value as TypedArray;
  if (list.length !== count) return -1;
  for (let index = 0; index < count; index++) {
    const number = list[index];
    if (Number.isNaN(number) || Object.is(number, -0)) return -1;
    numbers[cell + index] = number;
  }
  return cell + count;
}

/** A `for…in` would also find what a class has put on its prototype. */
function tryReadInstance(
  source: Record<string, unknown>,
  { keys, prototype }: Shape,
  node: TreeNode,
  numbers: Float64Array,
  cell: number,
  child: FastPath,
): number {
  const own = Object.keys(source);
  if (own.length !== keys.length || Object.getPrototypeOf(source) !== prototype) return -1;
  for (let index = 0; index < keys.length; index++) if (own[index] !== keys[index]) return -1;
  return tryReadElements(Object.values(source), node, numbers, cell, child);
}

function tryReadList(
  list: readonly unknown[],
  node: TreeNode,
  numbers: Float64Array,
  cell: number,
  child: FastPath,
): number {
  const { items, head, count } = node;
  if (list.length !== items.length || headOf(list) !== head) return -1;
  if (!isNumberList(node)) return tryReadElements(list, node, numbers, cell, child);
  // The walk proper decides whether it has come to rest.
  if (count >= MIN_RESTING_LENGTH && ++node.steadyWalks >= WALKS_BETWEEN_LOOKS) return -1;
  return copyNumbers(list, count, numbers, cell) === count ? cell + count : -1;
}

function tryReadElements(
  list: readonly unknown[],
  { items, held }: TreeNode,
  numbers: Float64Array,
  firstCell: number,
  child: FastPath,
): number {
  let cell = firstCell;
  for (let index = 0; index < items.length && cell >= 0; index++) {
    const element = list[index];
    const item = items[index];
    if (typeof item === "number") {
      if (!isCleanNumber(element)) return -1;
      numbers[cell++] = element;
    } else if (element !== item) {
      cell = child(element, item, held?.[index], numbers, cell);
    }
  }
  return cell;
}

/** Copies up to `count` clean numbers from the start of a list, and returns how many. */
export function copyNumbers(
  list: readonly unknown[],
  count: number,
  numbers: Float64Array,
  cell: number,
): number {
  let at = 0;
  // Reading each array here has the compiler check it once, and not in every turn of the loop.
  void (list.length + numbers.length);
  for (; at < count; at = (at + 1) | 0) {
    const value = list[at];
    if (typeof value !== "number") break;
    const number = value - 0;
    if (Number.isNaN(number) || Object.is(number, -0)) break;
    numbers[(cell + at) | 0] = number;
  }
  return at;
}

function tryReadFields(
  source: Record<string, unknown>,
  { keys }: Shape,
  { items, held }: TreeNode,
  numbers: Float64Array,
  firstCell: number,
  child: FastPath,
): number {
  let cell = firstCell;
  let index = 0;
  for (const key in source) {
    const field = source[key];
    if (index === keys.length || key !== keys[index]) return -1;
    const item = items[index];
    if (typeof item === "number") {
      if (!isCleanNumber(field)) return -1;
      numbers[cell++] = field;
    } else if (field !== item) {
      cell = child(field, item, held?.[index], numbers, cell);
      if (cell < 0) return -1;
    }
    index++;
  }
  return index === keys.length ? cell : -1;
}

/** As `assembleBusiest`: a load that only ever sees one key is fast, and does not box a float. */
function tryReadBusiest(
  source: Record<string, unknown>,
  { keys }: Shape,
  { items, held }: TreeNode,
  numbers: Float64Array,
  firstCell: number,
  child: FastPath,
): number {
  let length = 0;
  for (const key in source) if (length === keys.length || key !== keys[length++]) return -1;
  if (length !== keys.length) return -1;
  let cell = firstCell;
  for (let index = 0; index < length; index++) {
    const key = keys[index];
    const item = items[index];
    if (typeof item !== "number") {
      if (source[key] !== item) cell = child(source[key], item, held?.[index], numbers, cell);
      if (cell < 0) return -1;
      continue;
    }
    let number: number;
    if (index === 0) number = numberOrNaN(source[keys[0]]);
    else if (index === 1) number = numberOrNaN(source[keys[1]]);
    else if (index === 2) number = numberOrNaN(source[keys[2]]);
    else if (index === 3) number = numberOrNaN(source[keys[3]]);
    else if (index === 4) number = numberOrNaN(source[keys[4]]);
    else if (index === 5) number = numberOrNaN(source[keys[5]]);
    else if (index === 6) number = numberOrNaN(source[keys[6]]);
    else if (index === 7) number = numberOrNaN(source[keys[7]]);
    else if (index === 8) number = numberOrNaN(source[keys[8]]);
    else number = numberOrNaN(source[key]);
    if (Number.isNaN(number) || Object.is(number, -0)) return -1;
    numbers[cell++] = number;
  }
  return cell;
}

function numberOrNaN(value: unknown): number {
  return typeof value === "number" ? value - 0 : Number.NaN;
}

/** Whether a value is a number that needs neither refusing nor mending. */
export function isCleanNumber(value: unknown): value is number {
  return typeof value === "number" && !Number.isNaN(value) && !Object.is(value, -0);
}
