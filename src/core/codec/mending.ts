/** Whether a kept array or object holds something other than what the tree says it does. */
export function needsMending(value: unknown, made: unknown): boolean {
  return made === undefined ? Object.is(value, -0) : made !== value;
}

/** Returns false if the holder has been frozen or sealed, so that it must be copied. */
export function mend(holder: object, key: string | number, made: unknown): boolean {
  if (!Object.isExtensible(holder)) return false;
  (holder as Record<string | number, unknown>)[key] = made ?? 0;
  return true;
}
