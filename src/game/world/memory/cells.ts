import { ARRAY_OF_TYPE, type FieldType } from "../schema/schema.ts";

/*
 * Reading and writing a field of any type. Code that indexes more than four kinds of typed array
 * runs about ten times slower; one DataView and a switch do not.
 */

/** A field type as a small integer. */
export function kindOf(type: FieldType): number {
  return Object.keys(ARRAY_OF_TYPE).indexOf(type);
}

/** The number of a `kindOf` type at a byte offset. */
export function readCell(view: DataView, kind: number, offset: number): number {
  switch (kind) {
    case 6:
      return view.getFloat32(offset, true);
    case 0:
      return view.getUint8(offset);
    case 1:
      return view.getUint16(offset, true);
    case 2:
      return view.getUint32(offset, true);
    case 3:
      return view.getInt8(offset);
    case 4:
      return view.getInt16(offset, true);
    case 5:
      return view.getInt32(offset, true);
    default:
      return view.getFloat64(offset, true);
  }
}

/** Stores a number as a typed array of its `kindOf` type would. */
export function writeCell(view: DataView, kind: number, offset: number, value: number): void {
  if (kind === 6) view.setFloat32(offset, value, true);
  else if (kind === 0 || kind === 3) view.setUint8(offset, value);
  else if (kind === 1 || kind === 4) view.setUint16(offset, value, true);
  else if (kind === 7) view.setFloat64(offset, value, true);
  else view.setInt32(offset, value, true);
}
