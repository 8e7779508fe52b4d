const NAME_KEY = "crazy-eights name";

/** The name that this tab plays under, once it has been through the menu. */
export const NAME = sessionStorage.getItem(NAME_KEY);

export function saveName(name: string): void {
  sessionStorage.setItem(NAME_KEY, name.trim());
}

/** The browser keeps a secret key for each name, so a name keeps its chips, and two tabs can be two players. */
export function keyOf(name: string): string {
  const place = `crazy-eights account ${name}`;
  const key = localStorage.getItem(place) ?? crypto.getRandomValues(new Uint32Array(4)).join("-");
  localStorage.setItem(place, key);
  return key;
}
