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
