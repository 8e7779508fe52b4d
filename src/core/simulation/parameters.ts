/**
 * A list of parameters with no default, comment or text in it, and a rest only inside a pattern, in a function that is
 * not bound or native.
 */
const PLAIN_PARAMETERS =
  /^[^(]*\((?:[\w$\s,:{}[\]]|\.{3}[\w$]+\s*[}\]])*\)(?!.*(\barguments\b|\[native code\]))|^[\w$]+\s*=>/s;

/** Whether a function may read the argument at `index`. It says no only where its source leaves no doubt. */
export function mayReadArgument(run: (...given: never[]) => unknown, index: number): boolean {
  return run.length > index || !PLAIN_PARAMETERS.test(Function.prototype.toString.call(run));
}
