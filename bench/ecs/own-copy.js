let copies = 0;

/**
 * A separate instance of a module. In a game each system is its own code, and is compiled for the one
 * query that it sees; systems that shared a function here would all be slowed by the others'.
 */
export function ownCopy(file) {
  return import(`./${file}?${copies++}`);
}
