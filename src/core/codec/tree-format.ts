// The codes of an update's structure. docs/codec.md gives the whole layout.

/** The steps of a patch. Each is written as that many 1 bits and then, but for the last, a 0. */
export const END = 0;
export const KEEP = 1;
export const EDIT = 2;
export const REPLACE = 3;
export const INSERT = 4;
export const SEEK = 5;

/** The kinds of value, written likewise. A constant is an index into `CONSTANTS`, in two bits. */
export const A_NUMBER = 0;
export const AN_OBJECT = 1;
export const A_STRING = 2;
export const A_CONSTANT = 3;
export const AN_ARRAY = 4;

export const CONSTANTS: readonly (boolean | null)[] = [false, true, null];
/** In place of a constant's index: a list at rest. */
export const AT_REST = 3;

/** The size of an index into the table of remembered strings. */
export const SLOT_BITS = 7;

/** Added to a snapshot's count of steps, if the stream's guesses follow every dip in width. */
export const NO_DIPS = 32;
