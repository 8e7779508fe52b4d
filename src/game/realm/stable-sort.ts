type Comparator = (a: unknown, b: unknown) => number;
type List = { [index: number]: unknown; readonly length: number };

/** Long runs of binary insertion also mix a deck of cards well when the comparator is random. */
const INSERTION_RUN = 64;
/** A random comparator would too often find a shorter list to be in order. */
const LEAST_TO_TEST_ORDER = 16;

/**
 * Sorts in place with one fixed algorithm. Engines agree on a sort only if the comparator is
 * consistent, which `a > b`, `a > b ? 1 : -1` and `random() - 0.5` are not.
 */
export function stableSort<Sorted extends List>(list: Sorted, compare: Comparator): Sorted {
  // Lists that games sort every tick are often in order already.
  if (list.length >= LEAST_TO_TEST_ORDER && isSorted(list, compare)) return list;
  // A comparator that throws must leave the list as it was, and never sees undefined.
  const items: unknown[] = [];
  for (let at = 0; at < list.length; at++) if (list[at] !== undefined) items.push(list[at]);
  mergeSort(items, items.length > INSERTION_RUN ? items.slice() : items, 0, items.length, compare);
  const target: List = list;
  for (let at = 0; at < list.length; at++) target[at] = at < items.length ? items[at] : undefined;
  return list;
}

function isSorted(list: List, compare: Comparator): boolean {
  for (let at = 1; at < list.length; at++) {
    const before = list[at - 1];
    const after = list[at];
    if (before === undefined || after === undefined || compare(before, after) > 0) return false;
  }
  return true;
}

/** Sorts a range of `target`. On entry `spare` holds the same items there. */
function mergeSort(
  target: unknown[],
  spare: unknown[],
  start: number,
  end: number,
  compare: Comparator,
): void {
  if (end - start <= INSERTION_RUN) {
    insertionSort(target, start, end, compare);
    return;
  }
  const middle = (start + end) >>> 1;
  mergeSort(spare, target, start, middle, compare);
  mergeSort(spare, target, middle, end, compare);
  let left = start;
  let right = middle;
  let at = start;
  while (left < middle && right < end) {
    target[at++] = compare(spare[left], spare[right]) > 0 ? spare[right++] : spare[left++];
  }
  while (left < middle) target[at++] = spare[left++];
  while (right < end) target[at++] = spare[right++];
}

function insertionSort(items: unknown[], start: number, end: number, compare: Comparator): void {
  for (let next = start + 1; next < end; next++) {
    const item = items[next];
    let low = start;
    let high = next;
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (compare(items[middle], item) > 0) high = middle;
      else low = middle + 1;
    }
    for (let at = next; at > low; at--) items[at] = items[at - 1];
    items[low] = item;
  }
}
