export function add(start, end, values) {
  for (let index = start; index < end; index++) values[index] += 1;
}

export function swap(start, end, first, second) {
  for (let index = start; index < end; index++) {
    const value = first[index];
    first[index] = second[index];
    second[index] = value;
  }
}

export function addListed(ids, values) {
  for (let at = 0; at < ids.length; at++) values[ids[at]] += 1;
}

export function swapListed(ids, first, second) {
  for (let at = 0; at < ids.length; at++) {
    const index = ids[at];
    const value = first[index];
    first[index] = second[index];
    second[index] = value;
  }
}
