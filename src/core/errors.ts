/** An error whose `code` programs can match and whose message names the cause and the fix. */
export class TickworkError<Code extends string = string> extends Error {
  override name = "TickworkError";

  constructor(
    readonly code: Code,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

/** The message of anything thrown: game code may throw values that are not errors. */
export function messageOf(thrown: unknown): string {
  if (thrown instanceof Error) return thrown.message;
  if (typeof thrown !== "object" || thrown === null) return String(thrown);
  // Some database clients throw plain objects. A getter is game code, and is not run here.
  const message: unknown = Object.getOwnPropertyDescriptor(thrown, "message")?.value;
  return typeof message === "string" ? message : "an object that is not an Error";
}
