export const MAX_ID_LENGTH = 128;

/** Ids that start with @ are the server's own. */
export function isPlayerId(id: unknown): id is string {
  return (
    typeof id === "string" && id.length <= MAX_ID_LENGTH && /^[^@\p{Cc}\p{Cs}][^\p{Cc}\p{Cs}]*$/u.test(id)
  );
}
