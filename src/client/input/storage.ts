export interface PageStorage {
  /** @example const name = saved.get("name") ?? "Guest"; */
  get(key: string): string | undefined;
  /** @example saved.set("name", field.value); */
  set(key: string, value: string): void;
  /** @example saved.delete("name"); */
  delete(key: string): void;
}

/**
 * `localStorage` or `sessionStorage` that never throws. What a browser refuses to store, as it is blocked or full, is
 * kept in the returned object, so open it once for the page.
 * @example export const saved = openStorage("local");
 */
export function openStorage(kind: "local" | "session"): PageStorage {
  const unsaved = new Map<string, string | undefined>();
  // Where storage is blocked, even naming it throws.
  const storage = (): Storage => (kind === "local" ? localStorage : sessionStorage);

  function write(key: string, value: string | undefined): void {
    try {
      if (value === undefined) storage().removeItem(key);
      else storage().setItem(key, value);
      unsaved.delete(key);
    } catch {
      unsaved.set(key, value);
    }
  }

  return {
    get(key) {
      if (unsaved.has(key)) return unsaved.get(key);
      try {
        return storage().getItem(key) ?? undefined;
      } catch {
        return undefined;
      }
    },
    set: write,
    delete: (key) => write(key, undefined),
  };
}
