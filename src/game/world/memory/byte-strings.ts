const encoder = new TextEncoder();
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

/**
 * Writes text into a `uint8` array field as UTF-8, padded with zeros. Text that is too long is cut between
 * characters.
 * @example writeString(label.unsafe.text[entity], "Exit");
 */
export function writeString(field: Uint8Array, text: string): void {
  field.fill(0, encoder.encodeInto(text, field).written);
}

/**
 * Text as the value of a `uint8[length]` field, for an input or for `set`.
 * @example entities.setComponent(entity, Label, { text: encodeString("Exit", 16) });
 */
export function encodeString(text: string, length: number): Uint8Array {
  const field = new Uint8Array(length);
  writeString(field, text);
  return field;
}

/**
 * The UTF-8 text in a `uint8` array field, up to its first zero.
 * @example const text = readString(label.unsafe.text[entity]);
 */
export function readString(field: Uint8Array): string {
  const end = field.indexOf(0);
  return decoder.decode(end < 0 ? field : field.subarray(0, end));
}
